// Paints what lies under the bodies: the ground, its fields and its walls.
import type { Picture, Setting } from "../protocol.js";
import { fieldColour, channelsOf } from "../colours.js";
import { FONT, ink, isDark } from "../theme.js";
import { initialOf } from "../words.js";
import type { Placing } from "./camera.js";
import { FIRST_SHADE, TOP_SHADE } from "./fields.js";
import { groundAt, groundLook } from "./floorplan.js";
import { type Icon, iconFor, paintIcon } from "./icons.js";
import type { Scenery } from "./scenery.js";
import { colourOf } from "./surfaces.js";

export const CORNER_PX = 10;
const [LEAST_DOTTED_PX, LEAST_RULED_PX, LEAST_LETTERED_PX, LEAST_PICTURED_PX] = [9, 14, 14, 24];

type Context = CanvasRenderingContext2D;

/** The cells that a field or the walls are given for, and their size on the canvas. */
interface Mesh extends Placing {
  columns: number;
  rows: number;
  cell: number;
}

/** Visits the cells that are on the canvas, each with its middle in pixels. */
function eachCell(mesh: Mesh, visit: (index: number, x: number, y: number) => void): void {
  const { left, top, cell, columns, rows, width, height } = mesh;
  const [lastColumn, lastRow] = [Math.min(columns, (width - left) / cell), Math.min(rows, (height - top) / cell)];
  for (let row = Math.max(0, Math.floor(-top / cell)); row < lastRow; row++)
    for (let column = Math.max(0, Math.floor(-left / cell)); column < lastColumn; column++)
      visit(row * columns + column, left + (column + 0.5) * cell, top + (row + 0.5) * cell);
}

/** One pixel for each cell, stretched over the ground. `opacityOf` gives from 0 to 1. */
function wash(context: Context, mesh: Mesh, colour: string, opacityOf: (index: number) => number): void {
  const [{ columns, rows, left, top, cell }, [red, green, blue, alpha]] = [mesh, channelsOf(colour)];
  const [image, canvas] = [new ImageData(columns, rows), new OffscreenCanvas(columns, rows)];
  for (let index = 0, { data } = image; index < columns * rows; index++) {
    data[4 * index] = red;
    data[4 * index + 1] = green;
    data[4 * index + 2] = blue;
    data[4 * index + 3] = alpha * opacityOf(index);
  }
  canvas.getContext("2d")!.putImageData(image, 0, 0);
  context.imageSmoothingEnabled = cell < 1;
  context.drawImage(canvas, left, top, columns * cell, rows * cell);
}

function dots(context: Context, mesh: Mesh, colour: string, shareOf: (index: number) => number): void {
  [context.fillStyle, context.globalAlpha] = [colour, 0.5];
  eachCell(mesh, (index, x, y) => {
    const share = shareOf(index);
    if (share === 0) return;
    context.beginPath();
    context.arc(x, y, mesh.cell * (0.04 + 0.21 * Math.sqrt(share)), 0, 2 * Math.PI);
    context.fill();
  });
  context.globalAlpha = 1;
}

/** As `dots`, from one small picture, since a ground has many cells. */
function icons(context: Context, mesh: Mesh, icon: Icon, colour: string, shareOf: (index: number) => number): void {
  const pixels = Math.ceil(mesh.cell * devicePixelRatio);
  const sprite = Object.assign(document.createElement("canvas"), { width: pixels, height: pixels });
  paintIcon(sprite.getContext("2d")!, icon, pixels / 2, pixels / 2, pixels, colour);
  context.imageSmoothingEnabled = true;
  eachCell(mesh, (index, x, y) => {
    const side = mesh.cell * (0.2 + 0.5 * Math.sqrt(shareOf(index)));
    if (shareOf(index) > 0) context.drawImage(sprite, x - side / 2, y - side / 2, side, side);
  });
}

function letters(context: Context, mesh: Mesh, glyphs: string[]): void {
  [context.fillStyle, context.font] = [ink.peek().faint, `${mesh.cell / 2}px ${FONT}`];
  eachCell(mesh, (index, x, y) => glyphs[index] && context.fillText(initialOf(glyphs[index]), x, y));
}

function rule(context: Context, { left, top, cell, columns, rows, width, height }: Mesh): void {
  context.fillStyle = ink.peek().line;
  for (
    let x = left + cell * Math.max(1, Math.ceil(-left / cell));
    x < Math.min(width, left + columns * cell - 1);
    x += cell
  )
    context.fillRect(Math.round(x), 0, 1, height);
  for (let y = top + cell * Math.max(1, Math.ceil(-top / cell)); y < Math.min(height, top + rows * cell - 1); y += cell)
    context.fillRect(0, Math.round(y), width, 1);
}

export function groundColour({ looks }: Setting, index: number): string {
  const { surface, stain } = groundLook(looks, index);
  return colourOf(surface, stain);
}

function meshOf(placing: Placing, { looks: { stride } }: Setting): Mesh {
  const { ground, scale } = placing;
  return {
    ...placing,
    columns: Math.ceil(ground.width / stride),
    rows: Math.ceil(ground.height / stride),
    cell: scale * stride,
  };
}

/** The first field that is shown tints the ground. Later ones lie on it as dots or icons, where there is room. */
function paintFields(context: Context, mesh: Mesh, setting: Setting, { scene }: Picture, shown: number[]): void {
  for (const index of shown) {
    const [{ shades, glyphs }, colour] = [scene.fields[index]!, fieldColour(setting, index)];
    const shareOf = (cell: number): number => (shades.charCodeAt(cell) - FIRST_SHADE) / TOP_SHADE;
    // A field that is only ever on or off marks whole cells, as a door or a fire does.
    const isDotted = index !== shown[0] && mesh.cell >= LEAST_DOTTED_PX && !glyphs && /[^0o]/.test(shades);
    const icon = mesh.cell >= LEAST_PICTURED_PX && iconFor(setting.looks.fields[index]!.name);
    if (isDotted && icon) icons(context, mesh, icon, colour, shareOf);
    else if (isDotted) dots(context, mesh, colour, shareOf);
    else wash(context, mesh, colour, (cell) => shareOf(cell) * (isDark.peek() ? 0.5 : 0.58));
    if (glyphs && mesh.cell >= LEAST_LETTERED_PX) letters(context, mesh, glyphs);
  }
}

/** A Tiled map as it was made, and over it whatever the run has changed. */
function paintTiles(context: Context, mesh: Mesh, setting: Setting, { scene }: Picture, tiles: OffscreenCanvas): void {
  const [{ left, top, cell, columns, rows }, { looks }] = [mesh, setting];
  context.imageSmoothingEnabled = columns * cell * devicePixelRatio < tiles.width;
  context.drawImage(tiles, left, top, columns * cell, rows * cell);
  if (!scene.terrain) return;
  const { walls, grounds } = scene.terrain;
  eachCell(mesh, (index, x, y) => {
    const ground = groundAt(grounds, index);
    if (walls[index] === looks.walls?.[index] && ground === groundAt(looks.grounds, index)) return;
    context.fillStyle =
      walls[index] === "#" ? ink.peek().wall : ground < 0 ? ink.peek().ground : groundColour(setting, ground);
    context.fillRect(x - cell / 2, y - cell / 2, cell, cell);
  });
}

/** Paints the bare ground, and keeps what is painted next within it, until the context is restored. */
export function clipToGround(context: Context, { left, top, scale, ground }: Placing): void {
  context.beginPath();
  context.roundRect(left, top, ground.width * scale, ground.height * scale, CORNER_PX);
  [context.fillStyle, context.strokeStyle, context.lineWidth] = [ink.peek().ground, `${ink.peek().text}1c`, 2];
  context.stroke();
  context.fill();
  context.clip();
}

/** With no `art`, the ground is a plain board. */
export function paintGround(
  context: Context,
  placing: Placing,
  setting: Setting,
  picture: Picture,
  hidden: Set<string>,
  art: Scenery | OffscreenCanvas | undefined,
): void {
  const [{ looks }, { scene }, mesh] = [setting, picture, meshOf(placing, setting)];
  const shown = [...looks.fields.keys()].filter(
    (index) => !hidden.has(looks.fields[index]!.name) && scene.fields[index],
  );
  const fields = (): void => paintFields(context, mesh, setting, picture, shown);
  if (art instanceof OffscreenCanvas) {
    paintTiles(context, mesh, setting, picture, art);
    fields();
  } else if (art) {
    art.paintFloors(context, placing, shown.length > 0);
    fields();
    art.paintWalls(context, placing);
  } else {
    const [{ walls, grounds }, { ground, scale }] = [scene.terrain ?? looks, placing];
    for (const index of looks.ground_styles.keys())
      wash(context, mesh, groundColour(setting, index), (cell) => Number(groundAt(grounds, cell) === index));
    fields();
    if (looks.type === "grid" && scale >= LEAST_RULED_PX)
      rule(context, { ...mesh, columns: ground.width, rows: ground.height, cell: scale });
    if (walls) wash(context, mesh, ink.peek().wall, (cell) => Number(walls[cell] === "#"));
  }
}

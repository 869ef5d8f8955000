// Paints what lies under the bodies: the ground, its fields and its walls.
import type { Picture, Setting } from "../protocol.js";
import { fieldColour, channelsOf, styleColour } from "../colours.js";
import { FONT, ink, isDark } from "../theme.js";
import { initialOf } from "../words.js";
import type { Placing } from "./camera.js";

const [FIRST_SHADE, TOP_SHADE] = [48, 63];
const [LEAST_DOTTED_PX, LEAST_RULED_PX, LEAST_LETTERED_PX] = [9, 14, 14];

const FIRST_GROUND_COLOUR = 8;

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

export const groundColour = ({ looks }: Setting, index: number): string =>
  styleColour(looks.ground_styles[index]!, FIRST_GROUND_COLOUR + index);

/** Which of the `ground_styles` a cell has, or -1 for plain floor. */
const groundAt = (grounds: string | undefined, cell: number): number =>
  (grounds?.charCodeAt(cell) ?? FIRST_SHADE) - FIRST_SHADE - 1;

/** The first field that is shown tints the ground. Later ones lie on it as dots, where there is room for those. */
export function paintGround(
  context: Context,
  placing: Placing,
  setting: Setting,
  { scene }: Picture,
  hidden: Set<string>,
): void {
  const [{ left, top, scale, ground }, { stride, type, fields }] = [placing, setting.looks];
  const { walls, grounds } = scene.terrain ?? setting.looks;
  const mesh = {
    ...placing,
    columns: Math.ceil(ground.width / stride),
    rows: Math.ceil(ground.height / stride),
    cell: scale * stride,
  };
  context.save();
  context.beginPath();
  context.roundRect(left, top, ground.width * scale, ground.height * scale, 10);
  [context.fillStyle, context.strokeStyle, context.lineWidth] = [ink.peek().ground, `${ink.peek().text}1c`, 2];
  context.stroke();
  context.fill();
  context.clip();

  for (const index of setting.looks.ground_styles.keys())
    wash(context, mesh, groundColour(setting, index), (cell) => (groundAt(grounds, cell) === index ? 0.45 : 0));

  const shown = [...fields.keys()].filter((index) => !hidden.has(fields[index]!.name) && scene.fields[index]);
  for (const index of shown) {
    const [{ shades, glyphs }, colour] = [scene.fields[index]!, fieldColour(setting, index)];
    const shareOf = (cell: number): number => (shades.charCodeAt(cell) - FIRST_SHADE) / TOP_SHADE;
    // A field that is only ever on or off marks whole cells, as a door or a fire does.
    const isDotted = index !== shown[0] && mesh.cell >= LEAST_DOTTED_PX && !glyphs && /[^0o]/.test(shades);
    if (isDotted) dots(context, mesh, colour, shareOf);
    else wash(context, mesh, colour, (cell) => shareOf(cell) * (isDark.peek() ? 0.5 : 0.58));
    if (glyphs && mesh.cell >= LEAST_LETTERED_PX) letters(context, mesh, glyphs);
  }
  if (type === "grid" && scale >= LEAST_RULED_PX)
    rule(context, { ...mesh, columns: ground.width, rows: ground.height, cell: scale });
  if (walls) wash(context, mesh, ink.peek().wall, (cell) => Number(walls[cell] === "#"));
  context.restore();
}

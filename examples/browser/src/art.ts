// All of the game's art. One unit is one cell, and a thing is drawn about the middle of its cell.
import type { HarbourMap, Point, Shape } from "./map.ts";

type Pen = CanvasRenderingContext2D;

function box(pen: Pen, colour: string, x: number, y: number, width: number, height: number, radius = 0): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

function oval(pen: Pen, colour: string, x: number, y: number, width: number, height = width): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.ellipse(x, y, width, height, 0, 0, 2 * Math.PI);
  pen.fill();
}

function polygon(pen: Pen, colour: string, ...corners: [x: number, y: number][]): void {
  pen.fillStyle = colour;
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
  pen.fill();
}

const SHADOW = "#10203030";
const WOOD = "#6b4a2e";
const LIT = "#ffdf8e";

/** From 0 to 1, and always the same for a cell. */
const noise = ({ x, y }: Point, salt = 0): number =>
  Math.abs(Math.sin(x * 127.1 + y * 311.7 + salt * 74.7) * 43758.5) % 1;

function tree(pen: Pen, cell: Point): void {
  const [x, y, size] = [cell.x + 0.2 * noise(cell) - 0.1, cell.y, 0.55 + 0.2 * noise(cell, 1)];
  oval(pen, SHADOW, x + 0.15, y + 0.35, size, 0.25);
  box(pen, WOOD, x - 0.1, y - 0.2, 0.2, 0.6, 0.05);
  oval(pen, "#28603f", x, y - 0.45, size);
  oval(pen, noise(cell, 2) < 0.5 ? "#357a4b" : "#47884a", x - 0.08, y - 0.56, 0.8 * size);
  oval(pen, "#ffffff1c", x - 0.22, y - 0.74, 0.38 * size);
}

function rock(pen: Pen, { x, y }: Point): void {
  oval(pen, SHADOW, x + 0.1, y + 0.35, 0.6, 0.2);
  polygon(
    pen,
    "#6f7885",
    [x - 0.55, y + 0.4],
    [x - 0.35, y - 0.4],
    [x + 0.1, y - 0.65],
    [x + 0.45, y - 0.2],
    [x + 0.55, y + 0.4],
  );
  polygon(pen, "#929ba6", [x - 0.55, y + 0.4], [x - 0.35, y - 0.4], [x + 0.1, y - 0.65], [x - 0.05, y + 0.1]);
}

export const windowsOf = ({ x, y, width, height }: Shape): Point[] =>
  [x + 0.6, x + width - 1.6].map((across) => ({ x: across, y: y + height - 1.25 }));

function house(pen: Pen, shape: Shape): void {
  const { width, height, roof = WOOD } = shape;
  const [left, top] = [shape.x - 0.5, shape.y - 0.5];
  const [right, eaves, foot] = [left + width, top + height - 1.5, top + height];
  box(pen, SHADOW, left + 0.3, top + 0.6, width, height - 0.4, 0.3);
  box(pen, "#efe2c6", left + 0.15, eaves, width - 0.3, 1.5, 0.08);
  box(pen, "#8d8478", right - 1.3, top - 0.75, 0.5, 1);
  polygon(
    pen,
    roof,
    [left + 0.45, top - 0.3],
    [right - 0.45, top - 0.3],
    [right + 0.1, eaves + 0.1],
    [left - 0.1, eaves + 0.1],
  );
  for (let row = 1; row <= 4; row++)
    box(pen, "#0000001f", left + 0.45 - 0.125 * row, top - 0.3 + 0.46 * row, width - 0.9 + 0.25 * row, 0.07);
  box(pen, WOOD, left + width / 2 - 0.35, foot - 1.1, 0.7, 1.1, 0.12);
  for (const { x, y } of windowsOf(shape)) {
    box(pen, WOOD, x - 0.38, y - 0.33, 0.76, 0.66, 0.08);
    for (const dx of [-0.31, 0.03]) box(pen, LIT, x + dx, y - 0.26, 0.28, 0.52);
  }
}

function booth(pen: Pen, { x, y, width }: Shape): void {
  box(pen, SHADOW, x - 0.3, y + 0.5, width, 1.15, 0.2);
  for (const post of [x - 0.35, x + width - 0.77]) box(pen, WOOD, post, y, 0.12, 1.4);
  box(pen, "#a97c50", x - 0.4, y + 0.85, width - 0.2, 0.6, 0.06);
  for (let i = 0; i < 2 * width; i++) {
    box(pen, i % 2 ? "#f6efe0" : "#cf5548", x - 0.5 + i / 2, y - 0.6, 0.51, 1, 0.14);
    oval(pen, i < width ? "#e0a458" : "#5d8f6b", x - 0.12 + 0.45 * i, y + 0.8, 0.16);
  }
}

function lamp(pen: Pen, { x, y }: Point): void {
  box(pen, "#333c4a", x - 0.05, y - 0.7, 0.1, 1.1);
  box(pen, "#333c4a", x - 0.18, y - 1.02, 0.36, 0.44, 0.08);
  box(pen, LIT, x - 0.12, y - 0.94, 0.24, 0.3, 0.05);
}

/** All that never moves. */
export function scenery(pen: Pen, map: HarbourMap): void {
  const cellsOf = (...grounds: string[]): Point[] => map.cells.filter((cell) => grounds.includes(map.groundAt(cell)!));
  const spread = (cells: Point[], colour: string, size: number): void =>
    cells.forEach(({ x, y }) => box(pen, colour, x - size / 2, y - size / 2, size, size, 0.3 * size));

  box(pen, "#256b8c", -1, -1, map.width + 1, map.height + 1);
  const land = cellsOf("sand", "grass", "path");
  spread(land, "#2d7f9f", 5);
  spread(land, "#4ba3b5", 2.9);
  spread(land, "#d5eeea", 1.85);
  spread(land, "#e8d5a3", 1.6);
  spread(cellsOf("grass", "path"), "#72a559", 1.6);
  for (const cell of cellsOf("grass")) {
    const [x, y] = [cell.x + noise(cell) - 0.5, cell.y + noise(cell, 1) - 0.5];
    if (noise(cell, 2) < 0.12) oval(pen, noise(cell, 3) < 0.5 ? "#fbf3d5" : "#f0a9b8", x, y, 0.07);
    else polygon(pen, "#5f944c", [x - 0.1, y], [x - 0.08, y - 0.18], [x, y - 0.05], [x + 0.1, y - 0.2], [x + 0.1, y]);
  }
  spread(cellsOf("path"), "#cdb48a", 1.3);
  for (const cell of cellsOf("path", "sand"))
    oval(pen, "#00000014", cell.x + 0.6 * noise(cell) - 0.3, cell.y + 0.6 * noise(cell, 1) - 0.3, 0.11, 0.06);
  for (const { x, y } of cellsOf("planks")) {
    box(pen, WOOD, x - 0.5, y - 0.5, 1.02, 1.15);
    for (let i = 0; i < 3; i++)
      box(pen, noise({ x, y }, i) < 0.5 ? "#b08354" : "#a2764a", x - 0.48 + i / 3, y - 0.5, 0.3, 1.01);
  }
  for (const shape of map.shapes("house")) house(pen, shape);
  for (const shape of map.shapes("booth")) booth(pen, shape);
  for (const shape of map.shapes("lamp")) lamp(pen, shape);
  for (const cell of map.cells) {
    if (map.thingAt(cell) === "tree") tree(pen, cell);
    if (map.thingAt(cell) === "rock") rock(pen, cell);
  }
}

export function wave(pen: Pen, cell: Point, seconds: number): void {
  const swell = Math.sin(seconds + 20 * noise(cell));
  if (swell > 0 && noise(cell, 1) < 0.4) box(pen, "#ffffff38", cell.x - 0.3 * swell, cell.y, 0.6 * swell, 0.06, 0.03);
}

export function shell(pen: Pen, { x, y }: Point, seconds: number): void {
  oval(pen, "#ffffff50", x, y, 0.36 + 0.06 * Math.sin(3 * seconds));
  box(pen, "#c9705f", x - 0.1, y + 0.08, 0.2, 0.14, 0.03);
  for (const rib of [-2, 2, -1, 1, 0])
    oval(
      pen,
      rib % 2 ? "#fbe3d8" : "#e8917d",
      x + 0.09 * rib,
      y - 0.06 + 0.015 * rib * rib,
      0.08,
      0.2 - 0.02 * rib * rib,
    );
}

export function ferry(pen: Pen, { x, y }: Point): void {
  oval(pen, "#ffffff30", x, y + 0.45, 1.35, 0.2);
  box(pen, "#33303a", x + 0.15, y - 1.15, 0.28, 0.6);
  box(pen, "#f6efe0", x - 0.6, y - 0.7, 1.3, 0.65, 0.1);
  for (const dx of [-0.35, 0.05, 0.45]) oval(pen, LIT, x + dx, y - 0.4, 0.12);
  polygon(pen, "#a8402f", [x - 1.3, y - 0.15], [x + 1.15, y - 0.15], [x + 0.95, y + 0.45], [x - 0.85, y + 0.45]);
}

const LOOKS: Record<string, [coat: string, hair: string]> = {
  you: ["#e2a32f", "#4a3122"],
  Maren: ["#33588a", "#e6e6e6"],
  Tobin: ["#b8473c", "#2b2420"],
  Pip: ["#2f9c8e", "#d9692b"],
};

/** `stride` swings from -1 to 1 while they walk. */
export function person(pen: Pen, name: string, { x, y }: Point, stride: number, hasLantern: boolean): void {
  const [coat, hair] = LOOKS[name] ?? ["#5b6470", "#8a7a62"];
  const top = y - 0.06 * Math.abs(stride);
  oval(pen, SHADOW, x, y + 0.38, 0.34, 0.12);
  for (const side of [-1, 1])
    box(pen, "#33303a", x + 0.12 * side - 0.08, y + 0.1, 0.16, 0.28 + 0.08 * side * stride, 0.06);
  box(pen, coat, x - 0.28, top - 0.36, 0.56, 0.58, 0.2);
  oval(pen, hair, x, top - 0.62, 0.28);
  oval(pen, "#f2c9a0", x, top - 0.53, 0.23, 0.2);
  for (const side of [-1, 1]) oval(pen, "#33303a", x + 0.09 * side, top - 0.54, 0.03);
  if (hasLantern) box(pen, LIT, x + 0.28, top - 0.15, 0.2, 0.28, 0.06);
}

export function glow(pen: Pen, { x, y }: Point, radius: number, strength: number): void {
  const light = pen.createRadialGradient(x, y, 0, x, y, radius);
  light.addColorStop(0, `rgb(255 190 90 / ${strength})`);
  light.addColorStop(1, "rgb(255 190 90 / 0)");
  pen.fillStyle = light;
  pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
}

// The canvas. It draws at the screen's pace, and eases each body towards the cell that the world last gave it.
import * as art from "./art.ts";
import type { Snapshot } from "./host.ts";
import type { HarbourMap, Point } from "./map.ts";

const CELL_PIXELS = 48;
const CELLS_A_SECOND = 6;
const BUBBLE_SECONDS = 5;
const BUBBLE_LETTERS = 44;

function moveTowards(point: Point, goal: Point, most: number): boolean {
  const distance = Math.hypot(goal.x - point.x, goal.y - point.y);
  // One that has fallen far behind, as after a load, is there at once.
  const share = distance > 9 ? 1 : Math.min(1, most / distance);
  point.x += share * (goal.x - point.x);
  point.y += share * (goal.y - point.y);
  return distance > 0.01;
}

export class Scene {
  readonly ferry: Point;
  readonly #pen: CanvasRenderingContext2D;
  readonly #scenery = document.createElement("canvas");
  readonly #sea: Point[];
  readonly #lights: Point[];
  readonly #places = new Map<number, Point>();
  readonly #bubbles = new Map<number, { words: string; until: number }>();
  #seconds = 0;

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly map: HarbourMap,
  ) {
    this.ferry = map.shapes("ferry")[0]!;
    this.#sea = map.cells.filter((cell) => map.groundAt(cell) === "water");
    const lamps = map.shapes("lamp").map(({ x, y }) => ({ x, y: y - 0.8 }));
    this.#lights = [...lamps, ...map.shapes("house").flatMap(art.windowsOf)];
    this.#pen = this.#penOf(canvas);
    art.scenery(this.#penOf(this.#scenery), map);
  }

  cellAt({ offsetX, offsetY }: MouseEvent): Point {
    const size = this.canvas.clientWidth / this.map.width;
    return { x: Math.floor(offsetX / size), y: Math.floor(offsetY / size) };
  }

  say(body: number, words: string): void {
    const shown = words.length > BUBBLE_LETTERS ? `${words.slice(0, BUBBLE_LETTERS)}…` : words;
    this.#bubbles.set(body, { words: shown, until: this.#seconds + BUBBLE_SECONDS });
  }

  draw({ you, villagers, state, hour }: Snapshot, seconds: number): void {
    const [pen, { width, height }, elapsed] = [this.#pen, this.map, seconds - this.#seconds];
    this.#seconds = seconds;
    pen.drawImage(this.#scenery, -0.5, -0.5, width, height);
    for (const cell of this.#sea) art.wave(pen, cell, seconds);
    for (const shell of state.shells) art.shell(pen, shell, seconds);

    const anchorage = this.map.shapes("ferry")[0]!;
    moveTowards(this.ferry, state.stage === "done" ? { x: anchorage.x - 1, y: 9 } : anchorage, elapsed);
    art.ferry(pen, { x: this.ferry.x, y: this.ferry.y + 0.06 * Math.sin(2 * seconds) });

    const people = [you, ...villagers].sort((a, b) => a.y - b.y);
    for (const { id, name, x, y } of people) {
      const place = this.#places.get(id) ?? { x, y };
      this.#places.set(id, place);
      const lag = Math.max(0.8, Math.hypot(x - place.x, y - place.y));
      const isWalking = moveTowards(place, { x, y }, lag * CELLS_A_SECOND * elapsed);
      art.person(pen, name, place, isWalking ? Math.sin(16 * seconds) : 0, id === you.id && you.bag.lantern > 0);
    }

    const darkness = Math.min(1, Math.max(0, 0.7 + 0.8 * Math.cos(((hour - 0.5) * Math.PI) / 12)));
    pen.fillStyle = `rgb(24 22 72 / ${0.55 * darkness})`;
    pen.fillRect(-0.5, -0.5, width, height);
    pen.globalCompositeOperation = "lighter";
    for (const light of [...this.#lights, this.ferry]) art.glow(pen, light, 1.8, 0.4 * darkness);
    if (you.bag.lantern > 0) art.glow(pen, this.#places.get(you.id)!, 3, 0.2 + 0.3 * darkness);
    pen.globalCompositeOperation = "source-over";

    for (const { id, name, doing } of villagers)
      this.#label(doing === "sleep" ? `${name} · zzz` : name, id, "#121a28b0", "#f3ead8");
    for (const [id, { words, until }] of this.#bubbles)
      if (until > seconds && this.#places.has(id)) this.#label(words, id, "#fffaf0", "#222b3a");
  }

  #label(text: string, body: number, paper: string, ink: string): void {
    const [pen, place] = [this.#pen, this.#places.get(body)!];
    pen.save();
    pen.resetTransform();
    pen.font = "19px system-ui, sans-serif";
    const width = pen.measureText(text).width + 20;
    const left = Math.min(Math.max(0, (place.x + 0.5) * CELL_PIXELS - width / 2), this.canvas.width - width);
    const top = (place.y - 1.1) * CELL_PIXELS;
    pen.fillStyle = paper;
    pen.beginPath();
    pen.roundRect(left, top, width, 28, 14);
    pen.fill();
    pen.fillStyle = ink;
    pen.fillText(text, left + 10, top + 21);
    pen.restore();
  }

  #penOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
    canvas.width = this.map.width * CELL_PIXELS;
    canvas.height = this.map.height * CELL_PIXELS;
    const pen = canvas.getContext("2d")!;
    pen.setTransform(CELL_PIXELS, 0, 0, CELL_PIXELS, CELL_PIXELS / 2, CELL_PIXELS / 2);
    return pen;
  }
}

// The Tiled map as the game needs it. The world reads the same file for its walls and places.

export interface Point {
  x: number;
  y: number;
}

/** An object of the map, in cells. */
export interface Shape extends Point {
  width: number;
  height: number;
  roof: string | undefined;
}

interface TiledFile {
  width: number;
  height: number;
  tilewidth: number;
  tilesets: [{ tiles: { id: number; type: string }[] }];
  layers: [
    ground: { data: number[] },
    things: { data: number[] },
    { objects: (Omit<Shape, "roof"> & { type: string; properties?: { name: string; value: string }[] })[] },
  ];
}

export class HarbourMap {
  readonly width: number;
  readonly height: number;
  readonly cells: Point[];
  readonly #file: TiledFile;

  constructor(text: string) {
    this.#file = JSON.parse(text) as TiledFile;
    ({ width: this.width, height: this.height } = this.#file);
    this.cells = this.#file.layers[0].data.map((_, i) => ({ x: i % this.width, y: Math.floor(i / this.width) }));
  }

  groundAt = (cell: Point): string | undefined => this.#classAt(0, cell);
  thingAt = (cell: Point): string | undefined => this.#classAt(1, cell);

  shapes(type: string): Shape[] {
    const { layers, tilewidth } = this.#file;
    return layers[2].objects
      .filter((object) => object.type === type)
      .map(({ x, y, width, height, properties }) => ({
        x: Math.floor(x / tilewidth),
        y: Math.floor(y / tilewidth),
        width: width / tilewidth,
        height: height / tilewidth,
        roof: properties?.find(({ name }) => name === "roof")?.value,
      }));
  }

  /** Whether no tree or rock stands between two points. Water stops a walker, but hides nothing. */
  isClear(from: Point, to: Point): boolean {
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const steps = Math.ceil(4 * Math.hypot(dx, dy));
    const along = (step: number): Point => ({
      x: Math.round(from.x + (dx * step) / steps),
      y: Math.round(from.y + (dy * step) / steps),
    });
    return Array.from({ length: steps }, (_, step) => along(step)).every((cell) => !this.thingAt(cell));
  }

  #classAt(layer: 0 | 1, { x, y }: Point): string | undefined {
    const tile = this.#file.layers[layer].data[y * this.width + x];
    return this.#file.tilesets[0].tiles.find(({ id }) => id + 1 === tile)?.type;
  }
}

// Draws a Tiled map once, from its own images, as a picture that the ground is then painted with.
import type { Setting } from "../protocol.js";
import { call } from "../link.js";
import type { Pane } from "../pane.js";
import type { Size } from "./camera.js";

/** Every browser can hold a canvas of this side. */
const LONGEST_SIDE_PX = 4096;
const [FLIPPED_ACROSS, FLIPPED_DOWN, TRANSPOSED, NUMBER] = [0x80000000, 0x40000000, 0x20000000, 0x0fffffff];

type Tiles = NonNullable<Setting["looks"]["tiles"]>;
type Sheet = Tiles["sheets"][number];

const tilesIn = ({ tiles }: { tiles: string }): number[] => tiles.split(",").map(Number);

/** The sheet of each tile that the map uses. */
function sheetsOf({ layers, sheets }: Tiles): Map<number, Sheet> {
  const used = layers.flatMap(({ chunks, stamps }) => [...chunks.flatMap(tilesIn), ...stamps.map(({ tile }) => tile)]);
  return new Map(
    [...new Set(used)].flatMap((tile) => {
      const sheet = sheets.find(({ first, count }) => (tile & NUMBER) >= first && (tile & NUMBER) < first + count);
      return sheet ? [[tile, sheet]] : [];
    }),
  );
}

async function imageOf(pane: Pane, image: string): Promise<ImageBitmap> {
  const { tick, isPresent } = pane.frame.peek()!;
  const text = await call("tileImage", { run: pane.run, tick: isPresent ? undefined : tick, image });
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return createImageBitmap(new Blob([bytes])).catch(() => {
    throw new Error(`cannot read "${image}": it is damaged. Save it again`);
  });
}

/** Fills the square from 0,0 to 1,1 with a tile. */
function stamp(context: OffscreenCanvasRenderingContext2D, tile: number, sheet: Sheet, image: ImageBitmap): void {
  const [{ left, top, width, height, spacing, columns }, index] = [sheet, (tile & NUMBER) - sheet.first];
  if (tile & FLIPPED_ACROSS) context.transform(-1, 0, 0, 1, 1, 0);
  if (tile & FLIPPED_DOWN) context.transform(1, 0, 0, -1, 0, 1);
  if (tile & TRANSPOSED) context.transform(0, 1, 1, 0, 0, 0);
  const [x, y] = [left + (index % columns) * (width + spacing), top + Math.floor(index / columns) * (height + spacing)];
  context.drawImage(image, x, y, width, height, 0, 0, 1, 1);
}

/** Nothing if the map has no images. Rejects if one cannot be had. */
export async function drawTiles(pane: Pane, tiles: Tiles, ground: Size): Promise<OffscreenCanvas | undefined> {
  const [sheets, images] = [sheetsOf(tiles), new Map<string, ImageBitmap>()];
  if (sheets.size === 0) return undefined;
  // One at a time, since a page may have only so many calls unanswered.
  for (const { image } of sheets.values()) if (!images.has(image)) images.set(image, await imageOf(pane, image));

  const { cell } = tiles;
  const room = Math.floor(LONGEST_SIDE_PX / Math.max(ground.width, ground.height));
  const side = Math.max(1, Math.min(Math.ceil(Math.max(cell.width, cell.height)), room));
  const canvas = new OffscreenCanvas(ground.width * side, ground.height * side);
  const context = canvas.getContext("2d")!;
  context.imageSmoothingEnabled = side < cell.width;
  for (const { opacity, chunks, stamps } of tiles.layers) {
    context.globalAlpha = opacity;
    for (const chunk of chunks)
      for (const [i, tile] of tilesIn(chunk).entries()) {
        const sheet = sheets.get(tile);
        if (!sheet) continue;
        // A tile that is larger than a cell stands on the cell's bottom left corner.
        const [width, height] = [sheet.width / cell.width, sheet.height / cell.height];
        const x = chunk.x + (i % chunk.width) + sheet.shift.x / cell.width;
        const y = chunk.y + Math.floor(i / chunk.width) + 1 - height + sheet.shift.y / cell.height;
        context.setTransform(width * side, 0, 0, height * side, x * side, y * side);
        stamp(context, tile, sheet, images.get(sheet.image)!);
      }
    for (const { tile, corners } of stamps) {
      const sheet = sheets.get(tile);
      if (!sheet) continue;
      const [x = 0, y = 0, rightX = 0, rightY = 0, lowX = 0, lowY = 0] = corners.map((value) => value * side);
      context.setTransform(rightX - x, rightY - y, lowX - x, lowY - y, x, y);
      stamp(context, tile, sheet, images.get(sheet.image)!);
    }
  }
  for (const image of images.values()) image.close();
  return canvas;
}

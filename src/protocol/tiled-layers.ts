// Unpacks the tile layers that Tiled has written in base64. core/world/space/tiled/ reads the rest of a map.
import { parsedJson } from "../json.js";

/** Over all the layers. core/world/space/tiled/init.lua has the same limit. */
const MOST_TILES = 4_000_000;
const BYTES_PER_TILE = 4;

/** A layer, or one chunk of an infinite map's. Nothing here has been checked. */
type Part = Record<string, unknown>;

/** Gives more than `size` bytes if there are more, but never many more. */
type Unpack = (packed: Uint8Array, size: number) => Promise<Uint8Array>;

const UNPACKERS = new Map<unknown, Unpack>([
  ["", (packed) => Promise.resolve(packed)],
  ["zlib", async (packed, size) => (await import("fflate")).unzlibSync(packed, { out: new Uint8Array(size + 1) })],
  ["gzip", async (packed, size) => (await import("fflate")).gunzipSync(packed, { out: new Uint8Array(size + 1) })],
  ["zstd", unzstd],
]);

async function unzstd(packed: Uint8Array, size: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(size + 1);
  let length = 0;
  const stream = new (await import("fzstd")).Decompress((block) => {
    // This throws for a block that does not fit, which ends the work.
    bytes.set(block, length);
    length += block.length;
  });
  stream.push(packed, true);
  return bytes.subarray(0, length);
}

const partsIn = (list: unknown): Part[] =>
  Array.isArray(list) ? list.filter((each): each is Part => typeof each === "object" && each !== null) : [];

const layersIn = (group: Part): Part[] => partsIn(group["layers"]).flatMap((layer) => [layer, ...layersIn(layer)]);

async function unpacked(data: string, count: number, compression: unknown): Promise<Part> {
  const unpack = UNPACKERS.get(compression ?? "");
  if (!unpack) return { unreadable: `its compression is ${JSON.stringify(compression)}. Use zlib, gzip, zstd or none` };
  const damaged = { unreadable: `its data is not the ${count} tiles that it should be. Save it again in Tiled` };
  try {
    const packed = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
    const bytes = await unpack(packed, count * BYTES_PER_TILE);
    if (bytes.length !== count * BYTES_PER_TILE) return damaged;
    const view = new DataView(bytes.buffer, bytes.byteOffset);
    return { gids: Array.from({ length: count }, (_, i) => view.getUint32(i * BYTES_PER_TILE, true)) };
  } catch {
    return damaged;
  }
}

/**
 * A Tiled map's JSON, with `gids` beside each `data` that is in base64, or else with why that is `unreadable`, which
 * is an error only once the world asks for the map. Any other text is given back as it is.
 */
export async function withTilesUnpacked(text: string): Promise<string> {
  const map = (/"encoding"\s*:\s*"base64"/.test(text) ? parsedJson(text) : undefined) as Part | null | undefined;
  if (map?.["type"] !== "map") return text;
  let room = MOST_TILES;
  for (const layer of layersIn(map)) {
    for (const part of [layer, ...partsIn(layer["chunks"])]) {
      const count = Number(part["width"]) * Number(part["height"]);
      if (typeof part["data"] !== "string" || !(count >= 0)) continue;
      room -= count;
      if (room < 0) part["unreadable"] = "the map's layers have over 4 million cells in all. Make it smaller";
      else Object.assign(part, await unpacked(part["data"], count, layer["compression"]));
    }
  }
  return JSON.stringify(map);
}

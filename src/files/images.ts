// The images that a world's map is drawn with. A map may be a stranger's, and could name any file.
import { resolve } from "node:path";
import { RefusedFile } from "../protocol/data-files.js";
import { isFile, liesUnder, readBytes } from "./read.js";

const MOST_BYTES = 8 * 2 ** 20;
/** How a PNG, a JPEG, a GIF and a WebP begin. */
const SIGNATURES = /^(\x89PNG|\xff\xd8\xff|GIF8|RIFF.{4}WEBP)/s;

/** The bytes of an image that lies under `folder`, once links are followed. */
export function imageUnder(folder: string, name: string): Buffer {
  const path = resolve(folder, name);
  if (!liesUnder(folder, path)) throw new RefusedFile(name, "it is outside the world's folder. Copy it there");
  if (!isFile(path)) throw new RefusedFile(name, "it is missing. Copy it into the world's folder");
  const bytes = Buffer.from(readBytes(path, MOST_BYTES));
  if (!SIGNATURES.test(bytes.toString("latin1", 0, 12)))
    throw new RefusedFile(name, "it is no PNG, JPEG, GIF or WebP image. Convert it");
  return bytes;
}

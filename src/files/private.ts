// Files and folders that only their owner may read. On Windows, a folder's own permissions decide that.
import { chmodSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { basename, resolve } from "node:path";

/** The folder that Moonvale keeps in the one where it is run. */
export const OWN_FOLDER = ".moonvale";
export const OWNER_ONLY = 0o600;

const OWNER_BITS = 0o700;
const OTHERS_BITS = 0o077;

/** It is not there, it is another user's, or its disk has no permissions to change. */
const NOT_OURS_TO_CHANGE = new Set(["ENOENT", "EPERM", "ENOTSUP", "EROFS"]);

/** Takes away all that anyone but its owner may do with a file or folder. */
export function makePrivate(path: string): void {
  try {
    const { mode } = statSync(path);
    if (mode & OTHERS_BITS) chmodSync(path, mode & OWNER_BITS);
  } catch (error) {
    if (!NOT_OURS_TO_CHANGE.has((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}

/** A folder that is there already is the user's to share, unless it is Moonvale's own. */
export function createPrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: OWNER_BITS });
  if (basename(resolve(path)) === OWN_FOLDER) makePrivate(path);
}

/** A file that is there already is not even opened, since closing it would drop this process's locks on it. */
export function createPrivateFile(path: string, text = ""): void {
  try {
    writeFileSync(path, text, { flag: "wx", mode: OWNER_ONLY });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

import { closeSync, mkdirSync, openSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { z } from "zod";
import { messageOf, MoonvaleError } from "../errors.js";
import { stableJson } from "../json.js";
import { parseTape, type Tape, type TapeHeader } from "../minds/tape/format.js";
import type { TapeWriter } from "../minds/tape/live.js";
import { isFile, readText, shown } from "./files.js";

export const MOST_TAPE_BYTES = 500 * 2 ** 20;

export function readTape<Header = TapeHeader>(path: string, shape?: z.ZodType<Header>): Tape<Header> {
  return parseTape(shown(path), readText(path, MOST_TAPE_BYTES), shape);
}

/** Tapes that were being recorded over when a recording was killed, oldest first. */
function setAside(path: string): string[] {
  const prefix = `${basename(path)}.earlier-`;
  const names = readdirSync(dirname(path)).filter(
    (name) => name.startsWith(prefix) && /^\d+$/.test(name.slice(prefix.length)),
  );
  return names.sort().map((name) => join(dirname(path), name));
}

const worldOf = (header: unknown): unknown => (header as { world?: unknown }).world;

/**
 * Starts a tape. One that is there already is kept beside it until the new one has gone as far, so that neither a
 * kill nor a mistake loses an answer.
 */
export function recordTape<Header = TapeHeader>(
  path: string,
  header: NoInfer<Header>,
  shape?: z.ZodType<Header>,
): { writer: TapeWriter; earlier: Tape<Header>[] } {
  const writing = <T>(write: () => T): T => {
    try {
      return write();
    } catch (error) {
      throw error instanceof MoonvaleError
        ? error
        : new MoonvaleError(`cannot write the tape ${shown(path)}: ${messageOf(error)}`);
    }
  };
  return writing(() => {
    mkdirSync(dirname(path), { recursive: true });
    const isThere = isFile(path) && statSync(path).size > 0;
    // Reading it first refuses to record over a file that is not a tape.
    const earlier = [...setAside(path), ...(isThere ? [path] : [])].map((each) => readTape(each, shape));
    const foreign = earlier.find((tape) => worldOf(tape.header) !== worldOf(header));
    if (foreign) throw new MoonvaleError(`${foreign.name} is a tape of another world. Name another file, or delete it`);
    if (isThere) renameSync(path, `${path}.earlier-${Date.now()}`);

    const file = openSync(path, "w");
    const append = (line: string): void => writing(() => writeFileSync(file, `${line}\n`));
    append(JSON.stringify(header));
    let [reachedTick, landings] = [0, 0];
    const writer: TapeWriter = {
      write(record) {
        append(record.type === "input" ? stableJson(record) : JSON.stringify(record));
        if ("tick" in record) reachedTick = record.tick;
        if (record.type === "landing") landings++;
      },
      close(isWhole) {
        closeSync(file);
        const olds = setAside(path);
        // A recording that got no answer is no replacement for one that did.
        if (isThere && landings === 0 && earlier.at(-1)!.landings.size > 0) return renameSync(olds.at(-1)!, path);
        for (const [i, old] of olds.entries()) if (isWhole && reachedTick >= earlier[i]!.lastTick) rmSync(old);
      },
    };
    return { writer, earlier };
  });
}

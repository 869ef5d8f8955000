import { closeSync, mkdirSync, openSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { z } from "zod";
import { messageOf, MoonvaleError } from "../errors.js";
import { parsedJson, stableJson } from "../json.js";
import {
  type Landing,
  parseTape,
  type Tape,
  type TapedCall,
  type TapeHeader,
  type TapeWriter,
} from "../models/tape.js";
import { isFile, readText, shown } from "./read.js";

export const MOST_TAPE_BYTES = 500 * 2 ** 20;

export function readTape<Header = TapeHeader>(path: string, shape?: z.ZodType<Header>): Tape<Header> {
  return parseTape(shown(path), readText(path, MOST_TAPE_BYTES), shape);
}

/** Tapes that were recorded over and have yet to be matched, oldest first. */
function setAside(path: string): string[] {
  const prefix = `${basename(path)}.earlier-`;
  const names = readdirSync(dirname(path)).filter(
    (name) => name.startsWith(prefix) && /^\d+$/.test(name.slice(prefix.length)),
  );
  return names.sort().map((name) => join(dirname(path), name));
}

const worldOf = (header: unknown): unknown => (header as { world?: unknown }).world;

const isWholeJson = ({ cut, answer }: TapedCall): boolean => !cut && parsedJson(answer) instanceof Object;

/** Each name sorts after those before it, even within one millisecond. */
function putAside(path: string): void {
  const last = Number(setAside(path).at(-1)?.split("-").at(-1) ?? 0);
  renameSync(path, `${path}.earlier-${Math.max(Date.now(), last + 1)}`);
}

/**
 * Starts a tape. One that is there already is kept beside it until a new one has gone as far, with as many answers, so
 * that no kill, outage or mistake loses one. `isAnswer` says whether a call on a tape is worth keeping.
 */
export function recordTape<Header = TapeHeader>(
  path: string,
  header: NoInfer<Header>,
  shape?: z.ZodType<Header>,
  isAnswer = isWholeJson,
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
  const isAnswered = ({ failure, calls, result }: Landing): boolean =>
    !failure && calls.length > 0 && (result ? !result.unreadable : calls.every(isAnswer));
  return writing(() => {
    mkdirSync(dirname(path), { recursive: true });
    const isThere = isFile(path) && statSync(path).size > 0;
    // Reading it first refuses to record over a file that is not a tape.
    const earlier = [...setAside(path), ...(isThere ? [path] : [])].map((each) => readTape(each, shape));
    const foreign = earlier.find((tape) => worldOf(tape.header) !== worldOf(header));
    if (foreign) throw new MoonvaleError(`${foreign.name} is a tape of another world. Name another file, or delete it`);
    if (isThere) putAside(path);
    const olds = setAside(path).map((file, i) => {
      const { lastTick, landings } = earlier[i]!;
      return { file, lastTick, answers: [...landings.values()].filter(isAnswered).length };
    });

    const file = openSync(path, "w");
    const append = (line: string): void => writing(() => writeFileSync(file, `${line}\n`));
    append(JSON.stringify(header));
    let reachedTick = 0;
    let answers = 0;
    const writer: TapeWriter = {
      write(record) {
        append(record.type === "input" ? stableJson(record) : JSON.stringify(record));
        if ("tick" in record) reachedTick = record.tick;
        if (record.type === "landing" && isAnswered(record)) answers++;
      },
      close(isWhole) {
        closeSync(file);
        const best = olds.toSorted((a, b) => a.answers - b.answers).at(-1);
        writing(() => {
          // A recording that failed does not take the name of a better tape.
          if (best && best.answers > answers && (!isWhole || answers === 0)) {
            if (answers > 0) putAside(path);
            renameSync(best.file, path);
          } else if (isWhole) {
            for (const old of olds) if (reachedTick >= old.lastTick && answers >= old.answers) rmSync(old.file);
          }
        });
      },
    };
    return { writer, earlier };
  });
}

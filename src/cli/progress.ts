// How far a long command has come, on stderr.
import { figure, printable } from "../index.js";
import type { Flags } from "./flags.js";
import { note } from "./output.js";

const LOG_EVERY_MS = 5000;
const REDRAW_EVERY_MS = 100;
/** Less than this says too little of the pace. */
const LEAST_TIMED_MS = 2000;

export function duration(seconds: number): string {
  if (seconds >= 3600) return `${figure(seconds / 3600)} hours`;
  return seconds >= 60 ? `${figure(seconds / 60)} minutes` : `${figure(Math.ceil(seconds))} s`;
}

/**
 * Gives a function that shows a text with the time left. `share` runs up to 1, which ends the line. At a terminal it is
 * one line that is redrawn; in a log, a line now and then.
 */
export function progressLine({ progress }: Flags): (text: string, share: number) => void {
  const redraws = progress ?? process.stderr.isTTY;
  let first: { ms: number; share: number } | undefined;
  let shownMs = -Infinity;
  let width = 0;
  return (text, share) => {
    const ms = performance.now();
    first ??= { ms, share };
    if (share < 1 && ms - shownMs < (redraws ? REDRAW_EVERY_MS : LOG_EVERY_MS)) return;
    shownMs = ms;
    const isTimed = share < 1 && share > first.share && ms - first.ms >= LEAST_TIMED_MS;
    const secondsLeft = ((1 - share) * (ms - first.ms)) / (share - first.share) / 1000;
    const line = isTimed ? `${text}, about ${duration(secondsLeft)} to go` : text;
    if (!redraws) return note(line);
    // Spaces wipe the last line, since a notebook knows no code for that.
    process.stderr.write(`\r${printable(line).padEnd(width)}${share < 1 ? "\r" : "\n"}`);
    width = line.length;
  };
}

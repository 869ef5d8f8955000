// A field's name and values, in words.
import { labelOf } from "../labels.js";
import type { Picture, Setting } from "../protocol.js";

export const [FIRST_SHADE, TOP_SHADE] = [48, 63];

type Field = Picture["scene"]["fields"][number];

/** With no more decimals than it takes to show a difference of `step`, however large the value. */
function rounded(value: number, step: number): string {
  const decimals = step > 0 ? Math.max(0, Math.min(20, -Math.floor(Math.log10(step)))) : 2;
  return value.toLocaleString("en", { maximumFractionDigits: decimals });
}

export function wordsFor(setting: Setting, name: string): { label: string; unit: string; what: string | undefined } {
  const { label, unit, what } = labelOf(setting, "fields", name);
  return { label, unit: unit === undefined ? "" : ` ${unit}`, what };
}

export const rangeOf = ({ low, high }: Field): string =>
  [low, high].map((value) => rounded(value, (high - low) / 10)).join(low < 0 ? " to " : "–");

/** A shade stands for a band of values, which gives one exactly only if it holds a single whole number. */
export function valueAt({ looks: { size, stride } }: Setting, field: Field, [x = 0, y = 0]: number[]): string {
  const { low, high, shades, is_whole } = field;
  const cell = Math.floor(y / stride) * Math.ceil(size[0]! / stride) + Math.floor(x / stride);
  const [shade, step] = [shades.charCodeAt(cell) - FIRST_SHADE, (high - low) / TOP_SHADE];
  const about = stride > 1 ? "about " : "";
  if (shade === 0) return about + rounded(low, step);
  if (is_whole && step <= 1) return about + rounded(Math.floor(low + shade * step + 1e-9), 1);
  return `about ${rounded(shade === TOP_SHADE ? high : low + (shade - 0.5) * step, step)}`;
}

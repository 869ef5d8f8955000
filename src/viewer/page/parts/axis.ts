// How far a chart's axis reaches, and how it is marked.

const MARGIN = 0.1;
/** Values that differ by less than this share of their size differ only by rounding. */
const NOISE = 1e-9;
const SHORTEN_FROM = 100_000;

const STEPS = Array.from({ length: 37 }, (_, i) => [1, 2, 5].map((digit) => Number(`${digit}e${i - 18}`))).flat();
const WHOLE_STEPS = STEPS.filter((step) => step >= 1);

const plain = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 12 });

/** There is no half a tick, nor half a person. */
export const stepsFor = (values: number[]): number[] => (values.every(Number.isInteger) ? WHOLE_STEPS : STEPS);

/** Has a margin, but never one that crosses zero. A flat line is shown against zero. */
export function rangeOf(least: number, most: number): [number, number] {
  if (least === 0 && most === 0) return [0, 1];
  const isFlat = most - least <= NOISE * Math.abs(most);
  const [low, high] = isFlat ? [Math.min(0, least), Math.max(0, most)] : [least, most];
  const margin = MARGIN * (high - low);
  return [low >= 0 ? Math.max(0, low - margin) : low - margin, high <= 0 ? Math.min(0, high + margin) : high + margin];
}

/** No mark is rounded, so no two read alike. */
export function axisTexts(marks: number[]): string[] {
  const texts = marks.map((mark) => plain.format(mark || 0));
  if (marks.every((mark) => Math.abs(mark) < SHORTEN_FROM)) return texts;
  const short = marks.map((mark) => compact.format(mark || 0));
  return short.join().length < texts.join().length ? short : texts;
}

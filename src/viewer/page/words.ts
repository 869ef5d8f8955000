const graphemes = new Intl.Segmenter("en");

export const initialOf = (text: string): string => graphemes.segment(text.trim()).containing(0)?.segment ?? "";

export function figure(value: number): string {
  const size = Math.abs(value);
  return value.toLocaleString(
    "en",
    size >= 1 ? { maximumFractionDigits: size >= 1000 ? 0 : 2 } : { maximumSignificantDigits: 3 },
  );
}

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${figure(count)} ${count === 1 ? one : many}`;

/** Moonvale's own messages start in lower case, to follow "error:". A path stays as it is. */
export const sentence = (text: string): string =>
  /^[a-z]+ /.test(text) ? text[0]!.toUpperCase() + text.slice(1) : text;

export const dated = (iso: string): string =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const paramsText = (params: Record<string, unknown>): string =>
  Object.entries(params)
    .map(([name, value]) => `${name} = ${String(value)}`)
    .join(", ");

export const shortId = (run: string): string => run.slice(0, 6);

export const axisName = (axis: number): string => ["x", "y", "z"][axis] ?? `x${axis + 1}`;

// The colour of each thing in a world: the one that it declares, or else a good one.
import type { Setting } from "./protocol.js";

type Style = Setting["looks"]["kinds"][number];

// prettier-ignore
const NAMED = {
  blue: "#3f78d8", orange: "#e07b2a", teal: "#14958f", purple: "#9160d0", red: "#dc5450", olive: "#85892b",
  pink: "#d4579b", cyan: "#2793bd", brown: "#a06c48", green: "#3f9a52", gold: "#bd8c12", indigo: "#6467d9",
};
const SERIES = Object.values(NAMED);
const [LONE_FIELD, FIELDS] = ["#5fae5a", ["#b8945a66", "#3f9a52", "#2793bd", "#dc5450", "#9160d0"]];

export const seriesColour = (index: number): string => SERIES[index % SERIES.length]!;

export const isColour = (text: string): boolean => CSS.supports("color", text) && !/var\(|current|inherit/i.test(text);

/** Something that is named after a colour would be confusing in any other. */
export function declaredColour({ colour, name }: Style): string | undefined {
  if (colour !== undefined && isColour(colour)) return colour;
  return Object.hasOwn(NAMED, name) ? NAMED[name as keyof typeof NAMED] : undefined;
}

export const styleColour = (style: Style, index: number): string => declaredColour(style) ?? seriesColour(index);

export function fieldColour({ looks: { fields } }: Setting, index: number): string {
  return declaredColour(fields[index]!) ?? (fields.length === 1 ? LONE_FIELD : FIELDS[index % FIELDS.length]!);
}

/** Where colour has no kinds to tell apart, it tells people apart. */
export function bodyColour({ looks: { kinds } }: Setting, kind: number, id: number, isNamed: boolean): string {
  const style = kinds[kind];
  return (style && declaredColour(style)) ?? seriesColour(isNamed && kinds.length === 1 ? id - 1 : Math.max(0, kind));
}

type Channels = [red: number, green: number, blue: number, alpha: number];

const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })!;
const channels = new Map<string, Channels>();

export function channelsOf(colour: string): Channels {
  if (!channels.has(colour)) {
    probe.clearRect(0, 0, 1, 1);
    probe.fillStyle = colour;
    probe.fillRect(0, 0, 1, 1);
    const [red = 0, green = 0, blue = 0, alpha = 0] = probe.getImageData(0, 0, 1, 1).data;
    channels.set(colour, [red, green, blue, alpha]);
  }
  return channels.get(colour)!;
}

/** Black or white, whichever can be read on a colour. */
export function inkOn(colour: string): string {
  const [red, green, blue] = channelsOf(colour);
  return 0.299 * red + 0.587 * green + 0.114 * blue > 170 ? "#1b1d24" : "#ffffff";
}

/** `share` of the way from one colour to another. The paler the second, by its alpha, the less it counts. */
export function mixed(from: string, to: string, share: number): string {
  const [a, b] = [channelsOf(from), channelsOf(to)];
  const channel = (i: number): number => Math.round(a[i]! + ((b[i]! - a[i]!) * share * b[3]) / 255);
  return `rgb(${channel(0)} ${channel(1)} ${channel(2)})`;
}

// Puts a world's own names and values into the words that it has declared for people.
import type { Pane } from "./pane.js";
import type { Setting } from "./protocol.js";

type Labels = Setting["world"]["labels"];
export type Label = Labels["state"][string] & { label: string };

/** As the server writes numbers. Anything else has its unit already, as a meter has, or takes none. */
const NUMBER = /^-?[\d,.]+$/;
const PLAIN: Record<string, string> = { true: "yes", false: "no" };
const NO_ONE = new Set(["false", "0", "–"]);

/** A world may call a thing "constructor". */
const own = <T>(record: Record<string, T> | undefined, key: string): T | undefined =>
  record && Object.hasOwn(record, key) ? record[key] : undefined;

/** A name that has no label stands for itself. */
export function labelOf({ world }: Setting, group: "measures" | "fields" | "state", name: string): Label {
  const declared = own(world.labels[group], name);
  return { ...declared, label: declared?.label ?? name.replaceAll("_", " ") };
}

export const endingOf = ({ world }: Setting, outcome: string): string =>
  own(world.labels.outcomes, outcome)?.label ?? `The world has ended: ${outcome}.`;

function nameIn(pane: Pane, body: number): string {
  const { table, scene } = pane.picture.value!;
  const tabled = table?.figures.find(({ id }) => id === body)?.name;
  return tabled ?? (scene.bodies.names[scene.bodies.ids.indexOf(body)] || `body ${body}`);
}

/** The value of a state, from the text that the server gave for it. */
export function stateText(pane: Pane, { values, body, unit }: Label, text: string): string {
  const digits = NUMBER.test(text) ? text.replaceAll(",", "") : undefined;
  const declared = own(values, digits ?? text);
  if (declared !== undefined) return declared;
  if (body && NO_ONE.has(text)) return "no one";
  if (digits === undefined) return own(PLAIN, text) ?? text;
  return body ? nameIn(pane, Number(digits)) : unit ? `${text} ${unit}` : text;
}

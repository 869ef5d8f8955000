// Puts bodies, steps and speech into the plain words that the page shows.
import {
  figure,
  type LedgerRow,
  type MemoryRow,
  type Onlooker,
  oneLine,
  type Portrait,
  stableJson,
  wordsOf,
} from "../index.js";

/** How far back a search for recent rows goes, so that its cost does not grow with the run. */
const MOST_ROWS_SCANNED = 20_000;
const PAGE_ROWS = 1000;
const MOST_SPEAKERS = 24;
/** A policy leaves a row for each of its bodies at each tick, so a body's latest is among this many. */
const MOST_BODIES = 200;
const LONGEST_VALUE = 300;

export interface Speech {
  tick: number;
  by: number;
  name: string;
  to: string | undefined;
  words: string;
}

export type Memory = Pick<MemoryRow, "id" | "tick" | "kind" | "text" | "weight">;
export const memoryOf = ({ id, tick, kind, text, weight }: MemoryRow): Memory => ({ id, tick, kind, text, weight });

export interface StepText {
  verb: string;
  /** Words are given in quotes, with no name. */
  args: [name: string, text: string][];
}

/** A body, ready to be shown. */
export interface Figure extends Omit<Portrait, "state" | "doing" | "plan"> {
  /** What is asked for its steps. */
  driver: string;
  state: { name: string; text: string; share?: number | undefined; hidden?: boolean | undefined }[];
  doing: (StepText & { isPlanned: boolean }) | undefined;
  plan: StepText[];
}

export function textOf(value: unknown): string {
  if (value === undefined || value === null) return "–";
  const text = typeof value === "number" ? figure(value) : typeof value === "string" ? value : stableJson(value);
  return oneLine(text, LONGEST_VALUE);
}

export const nameOf = (onlooker: Onlooker, body: number): string => onlooker.members.get(body)?.name ?? `body ${body}`;

export function stepText(onlooker: Onlooker, step: unknown): StepText {
  if (typeof step !== "object" || step === null) return { verb: textOf(step), args: [] };
  const { verb, ...given } = step as Record<string, unknown>;
  const declared = onlooker.world.verbs.find(({ name }) => name === verb)?.args ?? [];
  const rank = (name: string): number => declared.findIndex((arg) => arg.name === name) >>> 0;
  const args = Object.entries(given)
    .sort(([a], [b]) => rank(a) - rank(b))
    .map(([name, value]): [string, string] => {
      const type = declared[rank(name)]?.type;
      if (type === "text" && typeof value === "string") return ["", `“${value}”`];
      const { of } = declared[rank(name)] ?? {};
      const named = (each: unknown): string =>
        (of?.type ?? type) === "body" && typeof each === "number" ? nameOf(onlooker, each) : textOf(each);
      return [name, of && Array.isArray(value) ? value.map(named).join(", ") || "none" : named(value)];
    });
  return { verb: textOf(verb), args };
}

/** The latest rows, newest first. A seat has only its own. */
async function* latestRows(onlooker: Onlooker, seat: number | undefined): AsyncGenerator<MemoryRow[]> {
  const bodies = seat === undefined ? undefined : [seat];
  for (let before = onlooker.counts.memories + 1, scanned = 0; scanned < MOST_ROWS_SCANNED; scanned += PAGE_ROWS) {
    const page = await onlooker.memories({ bodies, before, latest: PAGE_ROWS });
    yield page.toReversed();
    if (page.length < PAGE_ROWS) return;
    before = page[0]!.id;
  }
}

/** What each row says, if it is one of speech. */
export async function spoken(onlooker: Onlooker, rows: readonly MemoryRow[]): Promise<(Speech | undefined)[]> {
  const name = await onlooker.namesOf(
    rows.flatMap(({ saidBy, about }) => (saidBy === undefined ? [] : [saidBy, ...about.slice(0, 1)])),
  );
  return rows.map((row) => {
    const { saidBy: by, tick, about } = row;
    if (by === undefined) return undefined;
    return { tick, by, name: name(by), to: about[0] === undefined ? undefined : name(about[0]), words: wordsOf(row) };
  });
}

/** The last thing that each body has said since a tick, newest first. */
export async function speechOf(onlooker: Onlooker, seat: number | undefined, since: number): Promise<Speech[]> {
  const said = new Map<number, MemoryRow>();
  for await (const page of latestRows(onlooker, seat)) {
    const recent = page.filter(({ tick }) => tick >= since);
    for (const row of recent) if (row.saidBy !== undefined && !said.has(row.saidBy)) said.set(row.saidBy, row);
    if (recent.length < page.length || said.size >= MOST_SPEAKERS) break;
  }
  return (await spoken(onlooker, [...said.values()].slice(0, MOST_SPEAKERS))) as Speech[];
}

function driverOf(onlooker: Onlooker, { id, player, mind, model, has_habit }: Portrait, latest: LedgerRow[]): string {
  if (player) return "you";
  if (!onlooker.isMinded(id)) return has_habit ? "its habit" : "the world’s rules";
  const checkpoint = mind && latest.findLast((row) => row.body === id)?.policy?.checkpoint;
  if (mind !== undefined) return `the mind “${mind}”${checkpoint ? `, from ${checkpoint}` : ""}`;
  const { hero, small } = onlooker.models!;
  return model ?? (hero.name === small.name ? hero.name : `${hero.name} for lines, ${small.name} for plans`);
}

/** Of another, a seat knows who and where they are. Of itself, it knows what a mind in its place would be told. */
function knownTo(seat: number | undefined, portrait: Portrait): Portrait {
  if (seat === undefined) return portrait;
  const { id, name, kind, alive, has_left, called, place, at, where, state, networks } = portrait;
  const isTold = ({ hidden }: { hidden?: boolean | undefined }): boolean => !hidden;
  if (id === seat) return { ...portrait, state: state.filter(isTold), networks: networks.filter(isTold) };
  return { ...BLANK, id, name, kind, alive, has_left, called, place, at, where };
}

const BLANK = {
  has_habit: false,
  sight: 0,
  at: [],
  exits: [],
  networks: [],
  state: [],
  plan: [],
  holds: [],
  effects: [],
};

/** A body that has been removed is still listed, with only its name. */
async function portraitsOf(onlooker: Onlooker, ids: readonly number[]): Promise<Portrait[]> {
  const found = new Map((await onlooker.portraits(ids)).map((portrait) => [portrait.id, portrait]));
  return ids.flatMap((id) => {
    const name = onlooker.members.get(id)?.name;
    return found.get(id) ?? (name === undefined ? [] : { ...BLANK, id, name, kind: "", alive: false, has_left: true });
  });
}

export async function figuresOf(
  onlooker: Onlooker,
  ids: readonly number[],
  seat: number | undefined,
): Promise<Figure[]> {
  const latest = await onlooker.proposals({ latest: MOST_BODIES });
  const portraits = (await portraitsOf(onlooker, ids)).map((portrait) => knownTo(seat, portrait));
  return portraits.map((portrait) => ({
    ...portrait,
    driver: portrait.alive && portrait.id === (seat ?? portrait.id) ? driverOf(onlooker, portrait, latest) : "",
    state: portrait.state.map(({ name, value, meter, hidden }) => ({
      name,
      hidden,
      text: meter?.unit ? `${textOf(value)} ${meter.unit}` : textOf(value),
      share: meter && (Number(value) - meter.min) / (meter.max - meter.min),
    })),
    doing: portrait.doing && { ...stepText(onlooker, portrait.doing.step), isPlanned: portrait.doing.is_planned },
    plan: portrait.plan.map((step) => stepText(onlooker, step)),
  }));
}

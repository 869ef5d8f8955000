// A body's day, as it was planned and as it has been lived.
import { z } from "zod";
import { isAcceptedPlan, type LedgerRow, type Note, type Onlooker, proposedIn } from "../index.js";
import { stepText, type StepText } from "./format.js";

const PAGE_ROWS = 50;
const MOST_LINKS = 10_000;

export type Life = NonNullable<Awaited<ReturnType<Onlooker["life"]>>>;
type Schedules = NonNullable<Life["day"]>;

/** A block or an appointment that a body came to and began. */
export interface Begun {
  tick: number;
  what: string;
  place: string;
}

export interface Span {
  from: number;
  to: number;
  what: string;
  place: string;
  source: "usual" | "today" | "appointment";
}

export interface Day extends Pick<Schedules, "calendar" | "number" | "begins"> {
  ends: number;
  planned: Span[];
  /** Plans that it was given, other than to speak: the first of each hour, and how many more that hour had. */
  errands: { tick: number; steps: StepText[]; more: number }[];
}

const Chosen = z.object({ blocks: z.array(z.object({ hour: z.number(), activity: z.string(), place: z.string() })) });

/** The accepted rows of a body's ledger since a tick, oldest first. */
async function acceptedSince(onlooker: Onlooker, body: number, since: number): Promise<LedgerRow[]> {
  for (let rows: LedgerRow[] = []; ;) {
    const page = await onlooker.proposals({ bodies: [body], ok: true, before: rows[0]?.id, latest: PAGE_ROWS });
    rows = [...page, ...rows];
    if (page.length < PAGE_ROWS || page[0]!.tick < since) return rows.filter(({ tick }) => tick >= since);
  }
}

/** Lays one span over others, which give way to it. */
function overlaid(spans: Span[], over: Span): Span[] {
  const before = spans.map((span) => ({ ...span, to: Math.min(span.to, over.from) }));
  const after = spans.map((span) => ({ ...span, from: Math.max(span.from, over.to) }));
  return [...before, over, ...after].filter(({ from, to }) => from < to);
}

/** Its usual day, then each schedule that its mind chose, and then its appointments, each over the last. */
function plannedOf(day: Schedules, ledger: LedgerRow[], notes: Note[]): Span[] {
  const { calendar, number, dawn, begins, usual, today, activities } = day;
  const { day_ticks, first_midnight } = calendar;
  const ends = dawn + day_ticks;
  const spansOf = (blocks: Schedules["usual"], source: Span["source"]): Span[] =>
    blocks
      .map(({ hour, activity, place }) => {
        const tick = first_midnight + (number - 1) * day_ticks + Math.ceil((hour * day_ticks) / 24);
        const from = tick < dawn ? tick + day_ticks : tick;
        return { from, to: ends, what: activities[activity] ?? activity, place, source };
      })
      .sort((a, b) => a.from - b.from);
  const overnight = spansOf(usual.slice(-1), "usual").map((span) => ({ ...span, from: dawn }));
  // A schedule that was revised has only the hours that were then left. The ledger has those before.
  const revised = ledger
    .filter(({ kind }) => kind === "schedule" && today.length > 0)
    .map((row) => Chosen.safeParse(proposedIn(row).data).data?.blocks ?? []);
  const chosen = [...revised, today].flatMap((blocks) => spansOf(blocks, "today"));
  const appointments = notes.flatMap(({ going, at, ticks, place, topic, text }): Span[] =>
    going ? [{ from: at!, to: at! + ticks!, what: topic ?? text, place: place!, source: "appointment" }] : [],
  );
  return [...overnight, ...spansOf(usual, "usual"), ...chosen, ...appointments]
    .map((span) => ({ ...span, from: Math.max(span.from, begins), to: Math.min(span.to, ends) }))
    .filter(({ from, to }) => from < to)
    .reduce(overlaid, []);
}

function errandsOf(onlooker: Onlooker, { calendar }: Schedules, ledger: LedgerRow[]): Day["errands"] {
  const speech = new Set(onlooker.world.verbs.filter((verb) => verb.speech).map(({ name }) => name));
  const byHour = new Map<number, Day["errands"][number]>();
  for (const row of ledger.filter(isAcceptedPlan)) {
    const steps = proposedIn(row).steps!.map((step) => stepText(onlooker, step));
    if (steps.every(({ verb }) => speech.has(verb))) continue;
    const hour = Math.floor((24 * (row.tick - calendar.first_midnight)) / calendar.day_ticks);
    const first = byHour.get(hour);
    if (first) first.more++;
    else byHour.set(hour, { tick: row.tick, steps, more: 0 });
  }
  return [...byHour.values()];
}

/** Gives nothing for a body that has nothing planned for the day, and has begun nothing in it. */
export async function dayOf(onlooker: Onlooker, body: number, { day, notes }: Life): Promise<Day | undefined> {
  if (!day) return undefined;
  const { calendar, number, dawn, begins } = day;
  const ledger = await acceptedSince(onlooker, body, begins);
  const planned = plannedOf(day, ledger, notes);
  if (planned.length === 0 && day.lived.every(({ tick }) => tick < begins)) return undefined;
  const errands = errandsOf(onlooker, day, ledger);
  return { calendar, number, begins, ends: dawn + calendar.day_ticks, planned, errands };
}

const begunIn = ({ lived, activities }: Schedules): Begun[] =>
  lived.map(({ tick, activity, place }) => ({
    tick,
    what: activity === undefined ? "waiting" : (activities[activity] ?? activity),
    place,
  }));

/**
 * A body keeps only its latest few blocks, so on a full day the earlier ones are read from an earlier tick. That takes
 * a seek, so which block came before which is remembered.
 */
export class LivedBlocks {
  readonly #before = new Map<string, Begun | undefined>();

  constructor(readonly lifeAt: (run: string, tick: number, body: number) => Promise<Life | undefined>) {}

  /** Those since the day began, after the one that it began in. */
  async of(run: string, body: number, day: Schedules): Promise<Begun[]> {
    const keyOf = ({ tick }: Begun): string => `${run} ${body} ${tick}`;
    const link = (seen: Schedules | undefined): void => {
      const blocks = seen ? begunIn(seen) : [];
      for (const [i, block] of blocks.entries())
        if (i > 0 || !seen?.may_have_lived_more) this.#before.set(keyOf(block), blocks[i - 1]);
    };
    if (this.#before.size > MOST_LINKS) this.#before.clear();
    link(day);
    const lived: Begun[] = [];
    for (let block = begunIn(day).at(-1); block; block = this.#before.get(keyOf(block))) {
      lived.unshift(block);
      if (block.tick <= day.begins) break;
      if (this.#before.has(keyOf(block))) continue;
      link((await this.lifeAt(run, block.tick + 1, body))?.day);
      // A run that began from a save has no earlier tick to look at.
      if (!this.#before.has(keyOf(block))) this.#before.set(keyOf(block), undefined);
    }
    return lived;
  }
}

// How a piece of news has travelled: each telling that gave someone a note of it.
import { type MemoryRow, type Onlooker, wordsOf } from "../index.js";
import { nameOf } from "./format.js";

type Held = NonNullable<Awaited<ReturnType<Onlooker["spread"]>>>;
type Holder = Held["holders"][number];

export interface Person {
  id: number;
  name: string;
}

export interface Hearer extends Person {
  going: boolean | undefined;
}

export interface Telling {
  /** When its hearers came by their notes. */
  tick: number;
  by: Person;
  /** Whom the line was said to, who may have known already. */
  to: string | undefined;
  words: string | undefined;
  /** What the hearer made of it, where the words were all that it had. */
  noted: string | undefined;
  told: Hearer[];
  overheard: Hearer[];
}

export interface Spread extends Omit<Held, "holders" | "heard_by"> {
  /** Those who had it from the world, and from no one in it. */
  sources: (Hearer & { tick: number })[];
  /** Oldest first. */
  tellings: Telling[];
  /** Those who heard it and hold no note of it, as when they have forgotten. */
  without: Person[];
  unaware: Person[];
}

const isFromWords = ({ note }: Holder): boolean => note.origin === undefined;

const topicOf = ({ data }: MemoryRow): unknown => (data as { about?: unknown } | undefined)?.about;

/**
 * The row of the line that gave a hearer its note. One that was carried dates from that line. One that was taken from
 * words dates from a later tick, and so goes with the last line that was said to its holder about the teller's own.
 */
function lineOf(stream: MemoryRow[], hearer: Holder, tellers: Holder | undefined): MemoryRow | undefined {
  const { from, since } = hearer.note;
  const fits = isFromWords(hearer)
    ? (row: MemoryRow) => row.tick <= since && row.about[0] === hearer.body && topicOf(row) === tellers?.note.topic
    : (row: MemoryRow) => row.tick === since;
  return stream.findLast((row) => row.saidBy === from && topicOf(row) !== undefined && fits(row));
}

/** Those who came by it together. One line gives notes to all who hear it, but each takes its own from words. */
function hearingsOf(holders: Holder[]): Holder[][] {
  const hearings = new Map<string, Holder[]>();
  for (const holder of holders) {
    const { from, since } = holder.note;
    const key = `${from} ${since} ${isFromWords(holder) && holder.body}`;
    if (from !== undefined) hearings.set(key, [...(hearings.get(key) ?? []), holder]);
  }
  return [...hearings.values()];
}

export async function spreadOf(onlooker: Onlooker, news: string): Promise<Spread | undefined> {
  const held = await onlooker.spread(news);
  if (!held) return undefined;
  const { holders, heard_by, ...about } = held;
  const holding = new Map(holders.toReversed().map((holder) => [holder.body, holder]));
  const name = await onlooker.namesOf(holders.flatMap(({ body, note }) => [body, note.from ?? body]));
  const hearerOf = ({ body, note }: Holder): Hearer => ({ id: body, name: name(body), going: note.going });

  const tellers = [...new Set(holders.flatMap(({ note }) => note.from ?? []))];
  const said = (await onlooker.memories({ bodies: tellers })).filter(({ body, saidBy }) => saidBy === body);
  const tellings = hearingsOf(holders).map((hearers): Telling => {
    const [first] = hearers as [Holder];
    const { from, since, text } = first.note;
    const line = lineOf(said, first, holding.get(from!));
    return {
      tick: since,
      by: { id: from!, name: name(from!) },
      to: line?.about[0] === undefined ? undefined : nameOf(onlooker, line.about[0]),
      words: line && wordsOf(line),
      noted: isFromWords(first) ? text : undefined,
      told: hearers.filter(({ note }) => !note.overheard).map(hearerOf),
      overheard: hearers.filter(({ note }) => note.overheard).map(hearerOf),
    };
  });

  const hasHeard = new Set([...heard_by, ...tellers]);
  const others = [...onlooker.members.values()]
    .filter(({ id, alive }) => alive && !holding.has(id))
    .map(({ id, name }) => ({ id, name }));
  return {
    ...about,
    sources: holders.flatMap((each) =>
      each.note.from === undefined ? { ...hearerOf(each), tick: each.note.since } : [],
    ),
    tellings,
    without: others.filter(({ id }) => hasHeard.has(id)),
    unaware: others.filter(({ id }) => !hasHeard.has(id)),
  };
}

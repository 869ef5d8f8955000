// The page's calls on a character's life, and on how news has travelled.
import { z } from "zod";
import type { Note, Onlooker } from "../index.js";
import { type Begun, type Day, dayOf, LivedBlocks } from "./day.js";
import { type Memory, memoryOf } from "./format.js";
import { interview } from "./interview.js";
import { At, id, method } from "./method.js";
import type { OpenRuns } from "./open-runs.js";
import { type Person, spreadOf } from "./spread.js";

const CONVERSATIONS_PAGE = 8;
const MOST_REFLECTIONS = 3;

export interface LivedDay extends Day {
  /** The first may be from the day before. */
  lived: Begun[];
  talks: { tick: number; others: Person[] }[];
  now: { tick: number; what: string | undefined; place: string | undefined; others: string[] };
}

export interface Life {
  day: LivedDay | undefined;
  /** Newest first, as are its reflections. */
  notes: (Note & { teller: Person | undefined; isPast: boolean })[];
  reflections: Memory[];
  ties: (Person & { given?: string | undefined; latest?: string | undefined })[];
  canAnswer: boolean;
}

export interface Talk {
  /** That of its first line's row. */
  id: number;
  tick: number;
  others: Person[];
  topics: string[];
  lines: { id: number; tick: number; by: Person; words: string }[];
}

/** Oldest first. */
async function talksOf(onlooker: Onlooker, body: number): Promise<Talk[]> {
  const conversations = await onlooker.conversations(body);
  const talkersOf = (lines: (typeof conversations)[number]): number[] => [
    ...new Set(lines.flatMap(({ speaker, listener }) => [speaker, listener ?? speaker])),
  ];
  const name = await onlooker.namesOf(talkersOf(conversations.flat()));
  const personOf = (id: number): Person => ({ id, name: name(id) });
  return conversations.map((lines) => ({
    id: lines[0]!.id,
    tick: lines[0]!.tick,
    others: talkersOf(lines)
      .filter((each) => each !== body)
      .map(personOf),
    topics: [...new Set(lines.flatMap(({ about }) => about ?? []))],
    lines: lines.map(({ id, tick, speaker, words }) => ({ id, tick, by: personOf(speaker), words })),
  }));
}

/** All but the blocks that it lived, which may take a look at another tick. */
async function lifeOf(onlooker: Onlooker, body: number) {
  const [{ tick }, held] = [onlooker, await onlooker.life(body)];
  if (!held) return undefined;
  const name = await onlooker.namesOf([
    ...held.ties.map((tie) => tie.body),
    ...held.notes.flatMap(({ from }) => from ?? []),
  ]);
  const personOf = (id: number): Person => ({ id, name: name(id) });
  const reflections = (await onlooker.memories({ bodies: [body] })).filter(({ kind }) => kind === "reflected");
  const { alive, has_persona, player } = onlooker.members.get(body) ?? {};
  const day = await dayOf(onlooker, body, held);
  const talks = day ? (await talksOf(onlooker, body)).filter((talk) => talk.tick >= day.begins) : [];
  return {
    schedules: held.day,
    day: day && {
      ...day,
      talks: talks.map(({ tick, others }) => ({ tick, others })),
      now: { tick, what: held.activity, place: held.place, others: held.talking_with },
    },
    notes: held.notes.toReversed().map((note) => ({
      ...note,
      teller: note.from === undefined ? undefined : personOf(note.from),
      isPast: note.at !== undefined && tick >= note.at + note.ticks!,
    })),
    reflections: reflections.slice(-MOST_REFLECTIONS).reverse().map(memoryOf),
    ties: held.ties.map(({ body, ...tie }) => ({ ...personOf(body), ...tie })),
    canAnswer: alive === true && has_persona === true && !player,
  };
}

export function lives(openRuns: OpenRuns) {
  const livedBlocks = new LivedBlocks((run, tick, body) =>
    openRuns.look({ run, tick }, ({ onlooker }) => onlooker.life(body)),
  );
  return {
    life: method({ ...At, body: id }, async (at): Promise<Life | null> => {
      const seen = await openRuns.look(at, ({ onlooker }) => lifeOf(onlooker, at.body));
      if (!seen) return null;
      const { schedules, day, ...life } = seen;
      return { ...life, day: day && { ...day, lived: await livedBlocks.of(at.run, at.body, schedules!) } };
    }),
    conversations: method({ ...At, body: id, before: id.optional() }, ({ body, before = Infinity, ...at }) =>
      openRuns.look(at, async ({ onlooker }) => {
        const all = await talksOf(onlooker, body);
        const older = all.filter((talk) => talk.id < before);
        const talks = older.slice(-CONVERSATIONS_PAGE).reverse();
        return { talks, total: all.length, hasMore: older.length > talks.length };
      }),
    ),
    interview: method({ ...At, body: id, question: z.string() }, ({ body, question, ...at }) =>
      interview(openRuns, at, body, question),
    ),
    news: method(At, (at) => openRuns.look(at, ({ onlooker }) => onlooker.news())),
    spread: method({ ...At, news: z.string().max(64) }, (at) =>
      openRuns.look(at, async ({ onlooker }) => (await spreadOf(onlooker, at.news)) ?? null),
    ),
  };
}

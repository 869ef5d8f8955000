import { z } from "zod";
import { type Conversation, conversationsIn } from "../minds/conversations.js";
import type { MindCounts } from "../minds/counts.js";
import type { LedgerRow } from "../minds/ledger.js";
import { type MemoryRow, wordsOf } from "../minds/memory.js";
import { type Recalled, relevanceTo, retrieve, toEmbed } from "../minds/recall.js";
import type { Models, Thought } from "../models/settings.js";
import { folded } from "../names.js";
import { parseArgument } from "../parse.js";
import type { LuaValue } from "../protocol/codec.js";
import { Life, News, Spread } from "../protocol/life-messages.js";
import { Looks, Portrait, Scene } from "../protocol/scene-messages.js";
import { luaText } from "../protocol/shapes.js";
import { Data, Measures, type Member, type Question, type WorldDescription } from "../protocol/world-messages.js";
import type { ProposalQuery, RowQuery } from "../store/archive.js";
import type { RunState } from "./state.js";
import type { Verdicts } from "./written.js";

export interface Waiter {
  body: number;
  job: string;
  /** The tick at which it was asked or, in the queue, from which it could have been. */
  since: number;
}

/** What the minds are busy with. */
export interface MindsReport {
  models: Models | undefined;
  minds: readonly string[];
  isPaused: boolean;
  /** Whether the asking has stopped because the world outran its minds. */
  isBraked: boolean;
  inFlight: Waiter[];
  counts: MindCounts;
}

const Count = z.int().min(0);
const Rows = z.strictObject({ bodies: z.array(z.int()), after: Count, before: Count, latest: Count }).partial();
const Proposals = Rows.extend({ ok: z.boolean().optional() });

/** What a run and its onlooker both tell without waiting. */
export class RunView {
  readonly #runState: RunState;

  /** @internal */
  constructor(runState: RunState) {
    this.#runState = runState;
  }

  get world(): WorldDescription {
    return this.#runState.world;
  }

  get tick(): number {
    return this.#runState.tick;
  }

  /** How the world ended, once it has. */
  get outcome(): string | undefined {
    return this.#runState.outcome;
  }

  /** The models that bodies with a persona think with, if any are attached. */
  get models(): Models | undefined {
    return this.#runState.scheduler?.source.models;
  }

  /** What the world has asked and is waiting on. `advance` stops short while a player owes an answer. */
  get questions(): Question[] {
    return this.#runState.questions;
  }
}

/**
 * A run as it stands this instant. Unlike calls on the run, these do not wait for an `advance` to end, so they answer
 * even while the world waits on a model. They leave no trace in the run.
 * @example const { bodies } = await run.onlooker.scene();
 */
export class Onlooker extends RunView {
  readonly #runState: RunState;

  /** @internal */
  constructor(runState: RunState) {
    super(runState);
    this.#runState = runState;
  }

  /** Whether its answers were first given in another run, and came to this one on a tape. */
  get isReplay(): boolean {
    return Number.isFinite(this.#runState.scheduler?.source.tape?.lastTick);
  }

  get members(): ReadonlyMap<number, Member> {
    return this.#runState.members;
  }

  /** Whether it is a game of turns: one in which some bodies act only when they are asked. */
  get hasTurns(): boolean {
    return [...this.members.values()].some(({ turns }) => turns);
  }

  /** How many rows there are so far. Ids count up from 1, so these are also the latest ids. */
  get counts(): { memories: number; proposals: number } {
    return this.#runState.written.counts;
  }

  /**
   * Memory rows, oldest first.
   * @example const rows = await run.onlooker.memories({ bodies: [3], latest: 20 });
   */
  async memories(query: RowQuery = {}): Promise<MemoryRow[]> {
    return this.#runState.memories(parseArgument(Rows, query, "memories"));
  }

  /** Rows of the ledger, oldest first. */
  async proposals(query: ProposalQuery = {}): Promise<LedgerRow[]> {
    return this.#runState.written.proposals(parseArgument(Proposals, query, "proposals"));
  }

  verdicts(): Promise<Verdicts> {
    return this.#runState.written.verdicts();
  }

  /** Gives a way to name each of these bodies, even one that died too long ago to be among `members`. */
  namesOf(bodies: readonly number[]): Promise<(body: number) => string> {
    return this.#runState.namesOf(bodies);
  }

  /** Whether a model or a mind of the user's own is asked for this body. */
  isMinded(body: number): boolean {
    const { scheduler } = this.#runState;
    return scheduler?.isOver === false && scheduler.mindOf(this.#runState.member(body)) !== undefined;
  }

  /** Absent in a run on habits alone. */
  minds(): MindsReport | undefined {
    const { scheduler } = this.#runState;
    if (!scheduler) return undefined;
    const { source, isPaused, brake, pending, tally } = scheduler;
    const inFlight = pending.map(({ body, job, tick }) => ({ body, job, since: tick }));
    const minds = Object.keys(source.minds);
    return { models: source.models, minds, isPaused, isBraked: brake.isOn, inFlight, counts: tally.counts };
  }

  /** Who waits to be asked, first in line first. */
  async queue(): Promise<Waiter[]> {
    const { scheduler, questions, tick } = this.#runState;
    const isWaiting = ({ body }: Question): boolean => !scheduler?.pending.some((each) => each.body === body);
    const turns = questions.filter(isWaiting).map(({ body }) => ({ body, job: "turn", since: tick }));
    return [...turns, ...((await scheduler?.queue()) ?? []).map(({ body, job, since }) => ({ body, job, since }))];
  }

  looks(): Promise<Looks> {
    return this.#show("looks", undefined, Looks);
  }

  scene(): Promise<Scene> {
    return this.#show("now", undefined, Scene);
  }

  portraits(bodies: readonly number[]): Promise<Portrait[]> {
    return this.#show("portraits", bodies, z.array(Portrait));
  }

  /** The full names of the places and objects that a body has yet to learn. */
  unknownPlaces(body: number): Promise<string[]> {
    return this.#show("unknown_places", body, z.array(luaText));
  }

  async measures(): Promise<Record<string, number>> {
    return (await this.#runState.vm.call("measures", [], Measures)).value;
  }

  state(): Promise<Record<string, LuaValue>> {
    return this.#show("state", undefined, Data);
  }

  /** In a world with the engine's moves, the one that starts a body's shortest walk to a point. */
  async way(body: number, to: readonly number[]): Promise<string | undefined> {
    return (await this.#show("way", { body, to }, z.string().nullish())) ?? undefined;
  }

  /** How far a body is from each of some bodies or points, as `w:distance` has it. Undefined for one that is gone. */
  async distances(body: number, to: readonly (number | readonly number[])[]): Promise<(number | undefined)[]> {
    const distances = await this.#show("distances", { body, to }, z.array(z.number().or(z.literal(false))));
    return distances.map((distance) => (distance === false ? undefined : distance));
  }

  /** A body's day, notes and ties. Undefined for one that is gone. */
  async life(body: number): Promise<Life | undefined> {
    return (await this.#show("life", body, Life.nullish())) ?? undefined;
  }

  /** Those in which a body spoke or was spoken to, oldest first, each as its own rows of their lines. */
  async conversations(body: number): Promise<Conversation[]> {
    return conversationsIn(await this.memories({ bodies: [body] }), this.world.seam.fresh_ticks);
  }

  /** Each piece of news that the living hold a note of, oldest first. */
  news(): Promise<News[]> {
    return this.#show("news", undefined, z.array(News));
  }

  /**
   * Who holds a piece of news, and on whose word. Undefined if no one does.
   * @example const { holders } = await onlooker.spread((await onlooker.news())[0].id);
   */
  async spread(news: string): Promise<Spread | undefined> {
    return (await this.#show("spread", news, Spread.nullish())) ?? undefined;
  }

  async #show<T>(part: string, argument: unknown, schema: z.ZodType<T>): Promise<T> {
    return (await this.#runState.vm.call("show", [part, argument], schema)).value;
  }
}

/** How one body first came to hear of something. */
export interface Hearing {
  body: string;
  from: string;
  tick: number;
  text: string;
}

export async function recalled(
  { tick, scheduler }: RunState,
  rows: MemoryRow[],
  question: string,
  thought: Thought,
): Promise<Recalled[]> {
  const texts = [...new Set(rows.map(({ text }) => text))];
  const [asked, ...vectors] = (await scheduler?.source.peek(toEmbed(scheduler.source.models, question, texts))) ?? [];
  return retrieve(rows, tick, relevanceTo(asked, texts, vectors), thought);
}

export async function hearings(runState: RunState, words: string): Promise<Hearing[]> {
  const sought = folded(words);
  const first = new Map<number, MemoryRow>();
  for await (const page of runState.written.memoryPages()) {
    for (const row of page) {
      if (row.kind === "heard" && !first.has(row.body) && folded(wordsOf(row)).includes(sought))
        first.set(row.body, row);
    }
  }
  const rows = [...first.values()];
  const nameOf = await runState.namesOf(rows.flatMap(({ body, saidBy }) => [body, saidBy!]));
  return rows.map(({ body, saidBy, tick, text }) => ({ body: nameOf(body), from: nameOf(saidBy!), tick, text }));
}

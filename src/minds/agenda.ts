// Who is asked next. All of it is plain data, changed only by what happens in the world and by landings,
// so a replay makes the same choices and a save can hold it.
import { z } from "zod";
import { stableJson } from "../json.js";
import type { Member, WorldEvent } from "../protocol/world-messages.js";
import type { MemoryRow } from "./memory.js";
import type { Thought } from "../models/settings.js";

/** A line that a body is to say: an answer that it owes, news that it would pass on, or a greeting. */
export const Want = z.object({
  job: z.enum(["line", "retell", "greet"]),
  /** The row that prompts it. */
  heard: z.string(),
  since: z.int(),
  notBefore: z.int(),
  /** Who is owed an answer. Any other line goes to whoever is near, and was not present. */
  to: z.int().optional(),
  /** Who was there when the news was told, and so need not hear it. */
  present: z.array(z.int()),
  /** The verb that the answer is owed for, so that a whisper is answered with one. */
  verb: z.string().optional(),
  /** Whether it is owed to the player. */
  urgent: z.boolean(),
  /** For an answer, its place in the conversation; for news, how many have passed it on. */
  depth: z.int(),
});

const Thinker = z.object({
  id: z.int(),
  /** Only a body driven by a model reflects and passes on news. */
  modelled: z.boolean(),
  lastThought: z.int().optional(),
  freeAt: z.int(),
  weightSinceThought: z.number(),
  weightSinceReflection: z.number(),
  reflectedLast: z.boolean(),
  answer: Want.optional(),
  news: Want.optional(),
  /** The want behind a line that the seam has accepted and the body has yet to say. */
  saying: Want.optional(),
});

export const AgendaState = z.object({
  thinkers: z.array(Thinker),
  lastWasLine: z.boolean(),
  inARow: z.int(),
  lastGreeting: z.int(),
});

export type Want = z.infer<typeof Want>;
export type AgendaState = z.infer<typeof AgendaState>;
type Thinker = z.infer<typeof Thinker>;

export type Turn = { body: number; job: "plan" | "reflect" } | { body: number; job: Want["job"]; want: Want };

export class Agenda {
  readonly #thinkers: Map<number, Thinker>;
  #lastWasLine: boolean;
  #inARow: number;
  #lastGreeting: number;

  constructor(
    readonly settings: Thought,
    readonly capTicks: number,
    saved: AgendaState = { thinkers: [], lastWasLine: false, inARow: 0, lastGreeting: 0 },
  ) {
    this.#thinkers = new Map(saved.thinkers.map((thinker) => [thinker.id, thinker]));
    this.#lastWasLine = saved.lastWasLine;
    this.#inARow = saved.inARow;
    this.#lastGreeting = saved.lastGreeting;
  }

  get state(): AgendaState {
    return {
      thinkers: [...this.#thinkers.values()],
      lastWasLine: this.#lastWasLine,
      inARow: this.#inARow,
      lastGreeting: this.#lastGreeting,
    };
  }

  has(body: number): boolean {
    return this.#thinkers.has(body);
  }

  /** The bodies that a model or a mind drives. */
  bodies(): number[] {
    return [...this.#thinkers.keys()];
  }

  owesAnswer(body: number): boolean {
    return this.#thinkers.get(body)?.answer !== undefined;
  }

  meet({ id, mind }: Member, thinks: boolean): void {
    const known = this.#thinkers.get(id);
    if (!thinks) this.#thinkers.delete(id);
    else if (known) known.modelled = mind === undefined;
    else {
      this.#thinkers.set(id, {
        id,
        modelled: mind === undefined,
        freeAt: 0,
        weightSinceThought: 0,
        weightSinceReflection: 0,
        reflectedLast: false,
      });
    }
  }

  notice({ body, weight }: MemoryRow): void {
    const thinker = this.#thinkers.get(body);
    if (!thinker) return;
    thinker.weightSinceThought += weight;
    thinker.weightSinceReflection += weight;
  }

  /** Speech leaves its listener owing an answer, until the conversation has run its length. */
  hear(
    { tick, name, by, text, audience, speech }: WorldEvent,
    { byPlayer, isPrivate }: { byPlayer: boolean; isPrivate: boolean },
  ): void {
    const [speaker, listener] = [this.#thinkers.get(by!), this.#thinkers.get(speech!.to ?? 0)];
    const cause = speaker?.saying;
    if (speaker) speaker.saying = undefined;
    if (!listener) return;

    const want = { heard: text, since: tick, notBefore: tick, present: audience, urgent: false };
    const depth = cause?.job === "line" ? cause.depth + 1 : 2;
    if (byPlayer || (depth <= this.settings.conversation_lines && !listener.answer?.urgent)) {
      listener.answer = { ...want, job: "line", to: by, verb: name, urgent: byPlayer, depth };
    }
    // News is what the player says, or what is being passed on.
    const hops = byPlayer ? 0 : cause?.job === "retell" ? cause.depth + 1 : Infinity;
    if (listener.modelled && !isPrivate && hops < this.settings.retell_hops) {
      listener.news = {
        ...want,
        job: "retell",
        present: [...new Set([...audience, ...(cause?.present ?? [])])],
        depth: hops,
      };
    }
  }

  /** Drops what has waited too long, and says how many answers that was. */
  expire(tick: number, busy: ReadonlySet<number>): number {
    let dropped = 0;
    for (const thinker of this.#thinkers.values()) {
      if (busy.has(thinker.id)) continue;
      if (thinker.news && tick - thinker.news.since > this.settings.retell_ticks) thinker.news = undefined;
      if (!thinker.answer || tick - thinker.answer.since <= this.capTicks) continue;
      thinker.answer = undefined;
      dropped++;
    }
    return dropped;
  }

  /**
   * An urgent answer goes first. Otherwise lines and plans, which use different models, take turns in short runs:
   * the runs spare the server a change of model, and the turns keep either from starving the other.
   */
  next(tick: number, busy: ReadonlySet<number>): Turn | undefined {
    const free = [...this.#thinkers.values()].filter((thinker) => !busy.has(thinker.id) && !thinker.saying);
    const thought = this.#nextThought(tick, free);
    if (thought) this.#offerGreeting(tick, this.#thinkers.get(thought.body)!);
    const line = this.#nextLine(tick, free);
    if (!line || !thought || line.want.urgent) return line ?? thought;
    const stay = this.#inARow < (this.#lastWasLine ? this.settings.lines_in_a_row : this.settings.plans_in_a_row);
    return stay === this.#lastWasLine ? line : thought;
  }

  /** A turn from a save, holding its body's own want again rather than a copy. */
  rejoined(turn: Turn): Turn {
    if (!("want" in turn)) return turn;
    const thinker = this.#thinkers.get(turn.body);
    const want = [thinker?.answer, thinker?.news].find((each) => stableJson(each) === stableJson(turn.want));
    return want ? { ...turn, want } : turn;
  }

  handed(turn: Turn): void {
    const isLine = "want" in turn;
    this.#inARow = isLine === this.#lastWasLine ? this.#inARow + 1 : 1;
    this.#lastWasLine = isLine;
  }

  /** Puts off a turn that could not be taken, or that failed. */
  postpone(turn: Turn, until: number): void {
    const thinker = this.#thinkers.get(turn.body);
    if ("want" in turn) turn.want.notBefore = until;
    else if (thinker) [thinker.freeAt, thinker.lastThought] = [until, until - this.settings.wake_ticks];
  }

  /** A catch-up took this turn's place. The turn is asked next, and its wait starts again. */
  caughtUp(turn: Turn, tick: number): void {
    if ("want" in turn) turn.want.since = tick;
    this.#inARow--;
  }

  /** `spanTicks` is how long the accepted plan will run, and is absent after a refusal. */
  landed(turn: Turn, tick: number, spanTicks: number | undefined, speaks: boolean): void {
    const thinker = this.#thinkers.get(turn.body);
    if (!thinker) return;
    if ("want" in turn) {
      if (thinker.answer === turn.want) thinker.answer = undefined;
      if (thinker.news === turn.want) thinker.news = undefined;
      if (spanTicks !== undefined && speaks) thinker.saying = turn.want;
      return;
    }
    thinker.reflectedLast = turn.job === "reflect";
    if (thinker.reflectedLast) thinker.weightSinceReflection = 0;
    else
      [thinker.lastThought, thinker.weightSinceThought, thinker.freeAt] = [
        tick,
        0,
        tick + (spanTicks ?? this.settings.wake_ticks),
      ];
  }

  /** The body's mailbox has lost the line that it was about to say. */
  silenced(body: number): void {
    const thinker = this.#thinkers.get(body);
    if (thinker) thinker.saying = undefined;
  }

  /** Now and then, whoever's turn it is opens a conversation. */
  #offerGreeting(tick: number, thinker: Thinker): void {
    if (!thinker.modelled || thinker.news || tick - this.#lastGreeting < (this.settings.greet_ticks ?? Infinity))
      return;
    this.#lastGreeting = tick;
    thinker.news = { job: "greet", heard: "", since: tick, notBefore: tick, present: [], urgent: false, depth: 0 };
  }

  #nextLine(tick: number, free: Thinker[]): Extract<Turn, { want: Want }> | undefined {
    const turns = free.flatMap(({ id, answer, news }) => {
      const want = answer ?? news;
      return want && want.notBefore <= tick ? [{ body: id, job: want.job, want }] : [];
    });
    return turns.sort((a, b) => Number(b.want.urgent) - Number(a.want.urgent) || a.want.since - b.want.since)[0];
  }

  /** What has happened to a body can bring its turn forward only so far, so waiting always wins in the end. */
  #nextThought(tick: number, free: Thinker[]): Turn | undefined {
    const { priority_per_weight, priority_most_ticks, reflect_weight } = this.settings;
    let [first, highest]: [Thinker | undefined, number] = [undefined, -Infinity];
    for (const thinker of free) {
      const waited = tick - (thinker.lastThought ?? -priority_most_ticks - 1);
      const priority = waited + Math.min(priority_most_ticks, thinker.weightSinceThought * priority_per_weight);
      // An owed answer comes before a plan, but a body that is always being spoken to must still get to plan.
      const isHeld = thinker.answer && (thinker.answer.urgent || waited <= 4 * this.capTicks);
      if (thinker.freeAt <= tick && !isHeld && priority > highest) [first, highest] = [thinker, priority];
    }
    if (!first) return undefined;
    const isDue = first.modelled && first.weightSinceReflection >= (reflect_weight ?? Infinity) && !first.reflectedLast;
    return { body: first.id, job: isDue ? "reflect" : "plan" };
  }
}

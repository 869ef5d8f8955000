// The runs that a viewer has at hand: those it watches as they go, and the stored ones that a page is looking at.
import { randomInt } from "node:crypto";
import {
  type ForkOptions,
  type Host,
  type LedgerRow,
  MoonvaleError,
  type Onlooker,
  proposedIn,
  type Review,
  type Run,
  type Trace,
} from "../index.js";
import type { Note } from "./live-status.js";
import { Orders } from "./orders.js";
import type { Rows } from "./story.js";
import { Watch, type WatchOptions } from "./watch.js";

/** Each holds a Lua of its own. The one that has gone longest unseen makes room. */
const [MOST_OWN_RUNS, MOST_REVIEWS] = [4, 4];
/** A live run is surveyed again once it has grown by this many ticks. */
const SURVEY_TICKS = 1000;

/** A run, and a tick of it. Without a tick, its present, or its end. */
export interface At {
  run: string;
  tick?: number | undefined;
}

/** What a page is looking at. */
export interface Sight {
  onlooker: Onlooker;
  first: number;
  last: number;
  /** Oldest first. A stored run's are known once it has been surveyed. */
  notes: () => Note[];
  /** The body to whose knowledge all that is sent must keep, if there is one. */
  seat: number | undefined;
  /** Set if the run is or was watched, whatever the tick. */
  watch: Watch | undefined;
  isPresent: boolean;
  /** The error that the store has for the run. */
  failure?: string | undefined;
  /** Why its past is slow to reach, if it is. */
  obstacle?: string | undefined;
}

interface Opened {
  review: Review;
  /** How long the run was when its latest survey began. */
  surveyed: number;
  survey?: Promise<void>;
}

function touch<T>(map: Map<string, T>, key: string): T | undefined {
  const value = map.get(key);
  if (value !== undefined && map.delete(key)) map.set(key, value);
  return value;
}

export class OpenRuns {
  /** The run that the page opens on. */
  featured: string | undefined;
  readonly watches = new Map<string, Watch>();
  /** The runs that were started from the page, and so are the viewer's to close. */
  readonly #own = new Map<string, Watch>();
  readonly #reviews = new Map<string, Promise<Opened>>();
  #isClosed = false;

  constructor(readonly host: Host) {}

  watch(run: Run, options: WatchOptions): Watch {
    // The latest that are over stay, to say what stopped them and to start again when a file is saved.
    const over = [...this.watches.values()].filter((each) => each.run.isOver);
    for (const old of over.slice(0, -MOST_OWN_RUNS)) {
      old.close();
      this.#forget(old);
    }
    const watch = this.watches.get(run.id)?.run === run ? this.watches.get(run.id)! : new Watch(run, this, options);
    this.watches.set((this.featured = run.id), watch);
    return watch;
  }

  /** Whether no run of the same world has been watched since this one. */
  isLatest(watch: Watch): boolean {
    return [...this.watches.values()].findLast(({ run }) => run.world.name === watch.run.world.name) === watch;
  }

  steered(run: string): Watch {
    const watch = this.watches.get(run);
    if (!watch || watch.run.isOver) throw new MoonvaleError("this run is over. Fork it to go on from here");
    if (!watch.isSteered)
      throw new MoonvaleError("the program that started this run drives it, and the page may only look");
    return watch;
  }

  async look<T>({ run, tick }: At, see: (sight: Sight) => T | Promise<T>): Promise<T> {
    const watch = touch(this.#own, run) ?? this.watches.get(run);
    const live = watch && !watch.run.isOver ? watch.run : undefined;
    if (live && (tick === undefined || tick >= live.tick)) {
      const notes = (): Note[] => watch!.liveStatus.notes;
      return see({
        onlooker: live.onlooker,
        first: 0,
        last: live.tick,
        notes,
        seat: watch!.seat,
        watch,
        isPresent: true,
      });
    }
    const opened = await this.#reviewOf(run);
    const { review } = opened;
    const [first, last] = [review.firstTick, live?.tick ?? (await review.lastTick())];
    const notes = (): Note[] => watch?.liveStatus.notes ?? review.notes;
    const seen = await review.at(Math.max(first, Math.min(last, tick ?? last)), (onlooker) =>
      see({
        onlooker,
        first,
        last,
        notes,
        seat: watch?.seat,
        watch,
        isPresent: false,
        failure: review.failure,
        obstacle: review.obstacle,
      }),
    );
    if (last >= opened.surveyed + SURVEY_TICKS) {
      opened.surveyed = last;
      // A run that cannot be replayed says so when that part of it is sought.
      opened.survey = review.survey().catch(() => {});
    }
    return seen;
  }

  /** The whole of a run's rows, whichever tick is being looked at. */
  async rows(run: string): Promise<Rows> {
    const watch = this.watches.get(run);
    if (watch && !watch.run.isOver)
      return { source: watch.run.onlooker, seat: watch.seat, first: 0, last: watch.run.tick };
    const { review } = await this.#reviewOf(run);
    return { source: review, seat: watch?.seat, first: review.firstTick, last: await review.lastTick() };
  }

  /** A run may be named by "last", or by the start of its id. */
  async wholeId(run: string): Promise<string> {
    return this.watches.has(run) || this.#reviews.has(run) ? run : (await this.host.storedRun(run)).run;
  }

  async trace(run: string, row: LedgerRow): Promise<Trace | undefined> {
    return row.kind !== "step" && proposedIn(row).steps ? (await this.#reviewOf(run)).review.trace(row) : undefined;
  }

  /** Resolves when a stored run's notes are known. */
  async surveyed(run: string): Promise<void> {
    if (this.watches.has(run)) return;
    const opened = await this.#reviewOf(run);
    await (opened.survey ??= opened.review.survey().catch(() => {}));
  }

  async start(world: string): Promise<string> {
    return this.#adopt(await this.host.found(world), {}, true);
  }

  /** A fork keeps its parent's pace. One who takes part has a body before its first tick, and so misses no turn. */
  async fork(run: string, options: ForkOptions, takesPart = false): Promise<string> {
    const hz = this.watches.get(run)?.hz;
    const fork = await this.host.fork(run, {
      ...options,
      seed: options.seed ?? (takesPart && options.at === 0 ? await this.#newDeal(run) : undefined),
    });
    try {
      if (takesPart) await new Orders(fork).join();
    } catch (error) {
      await fork.close();
      throw error;
    }
    return this.#adopt(fork, { hz }, options.world !== undefined);
  }

  /** Founds a run's world again, from its files as they are now. A player keeps their seat, and a run that was started here makes way. */
  async restart(
    run: string,
    options: Pick<ForkOptions, "params" | "unset" | "seed" | "live" | "settingsAt">,
  ): Promise<string> {
    const [old, { entry }] = [this.watches.get(run), await this.host.sources(run)];
    // A tape has no answers for a world that has changed.
    const live = options.live ?? ((await this.look({ run }, ({ onlooker }) => onlooker.isReplay)) ? false : undefined);
    const id = await this.fork(
      run,
      {
        settingsAt: Number.MAX_SAFE_INTEGER,
        ...options,
        seed: options.seed ?? (await this.#newDeal(run)),
        live,
        at: 0,
        world: entry,
        replayInputs: "casts",
      },
      old?.orders.player.id !== undefined && !old.orders.isBarred,
    );
    if (old?.isPlayed || old?.run.isOver) await this.#release(old);
    return id;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const watch of this.watches.values()) watch.close();
    const reviews = [...this.#reviews.values()].map(async (opened) => (await opened).review.close());
    await Promise.allSettled([...reviews, ...[...this.#own.values()].map(({ run }) => run.close())]);
  }

  async #adopt(run: Run, options: WatchOptions, offersSeat: boolean): Promise<string> {
    if (this.#isClosed) return run.close().then(() => run.id);
    const watch = this.watch(run, options);
    if (offersSeat) await watch.offerSeat();
    void watch.play();
    const [oldest] = this.#own.set(run.id, watch).values();
    if (this.#own.size > MOST_OWN_RUNS) {
      this.#forget(oldest!);
      await this.#release(oldest!);
    }
    return run.id;
  }

  /** A game that has not ended can be taken up again, so its watch stays to keep its secrets. */
  #forget(watch: Watch): void {
    if (watch.seat === undefined) this.watches.delete(watch.run.id);
  }

  /** A seed for a game of turns, since whoever has seen one deal must not be offered it again. */
  async #newDeal(run: string): Promise<number | undefined> {
    return (await this.look({ run }, ({ onlooker }) => onlooker.hasTurns)) ? randomInt(2 ** 31) : undefined;
  }

  async #release(watch: Watch): Promise<void> {
    watch.close();
    this.#own.delete(watch.run.id);
    await watch.run.close();
  }

  #reviewOf(run: string): Promise<Opened> {
    const known = touch(this.#reviews, run);
    if (known) return known;
    const opening = this.host.review(run).then((review) => ({ review, surveyed: -Infinity }));
    opening.catch(() => this.#reviews.delete(run));
    const [id, oldest] = this.#reviews.set(run, opening).entries().next().value!;
    if (this.#reviews.size > MOST_REVIEWS && this.#reviews.delete(id))
      oldest.then(({ review }) => review.close()).catch(() => {});
    return opening;
  }
}

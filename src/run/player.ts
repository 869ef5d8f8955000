import { z } from "zod";
import { MoonvaleError } from "../errors.js";
import { type Question, Reading, type Step, type Verdict } from "../protocol/world-messages.js";
import type { Run } from "./run.js";

/** What to do next, as a world's command gives it. `again` asks to be asked once more when the steps are done. */
export interface Suggestion {
  steps?: unknown[] | undefined;
  again?: boolean | undefined;
}

/**
 * The person who takes part in a run: their body, what they propose for it, and what they may be shown.
 * @example const verdict = await new Player(run).propose([{ verb: "say", who: "Rusk", text: "Good evening." }]);
 */
export class Player {
  #id: number | undefined;
  #joining: Promise<number> | undefined;

  constructor(readonly run: Run) {}

  /** Their body, once they have one. */
  get id(): number | undefined {
    return (this.#id ??= this.run.members.find(({ player }) => player)?.id);
  }

  get isDead(): boolean {
    return this.id !== undefined && !this.run.onlooker.members.get(this.id)!.alive;
  }

  /** What the world has asked them, and is waiting on. */
  get question(): Question | undefined {
    return this.run.questions.find(({ body }) => body === this.id);
  }

  /** Whether they are in a game of turns, where another's state or step could give away a bid or a deed done at night. */
  get facesSecrets(): boolean {
    return this.isPlaying && this.run.onlooker.hasTurns;
  }

  get isPlaying(): boolean {
    return this.id !== undefined && !this.isDead;
  }

  /** Whether they may be shown a body's state, its step, or that it has been asked. In any world, a question is sealed. */
  maySee(body: number): boolean {
    if (body === this.id || !this.isPlaying) return true;
    return !this.facesSecrets && !this.run.questions.some((question) => question.body === body);
  }

  /** Whether the world has a seat for them in a game of turns, where to watch would be to learn its secrets. */
  async hasSecretSeat(): Promise<boolean> {
    return this.run.onlooker.hasTurns && this.run.glance("show", ["has_seat"], z.boolean());
  }

  /** All that a mind in their place would be told, even while the world waits on a model. */
  async reading(): Promise<Reading | undefined> {
    return this.isPlaying ? this.run.glance("reading", [this.id], Reading) : undefined;
  }

  /** The argument of a verb that names a body, and how near that must be if sight is not enough. */
  async reachOf(verb: string): Promise<{ arg: string; within?: number | undefined } | undefined> {
    const Reach = z.object({ arg: z.string(), within: z.number().optional() });
    return (await this.run.glance("show", ["reach", verb], Reach.nullish())) ?? undefined;
  }

  /** Gives their body, which is added if the run has none. */
  async join(): Promise<number> {
    return this.id ?? (this.#joining ??= this.run.addPlayer().finally(() => (this.#joining = undefined)));
  }

  async propose(steps: Step[]): Promise<Verdict> {
    if (this.isDead) throw new MoonvaleError("you are dead, and can only watch");
    return this.run.propose(await this.join(), steps);
  }

  /** Proposes what is suggested, round after round, and gives each verdict. Let the body finish before taking the next. */
  async *follow(suggest: () => Promise<Suggestion>, mostRounds: number): AsyncGenerator<Verdict, void> {
    for (let round = 0; round < mostRounds; round++) {
      const { steps, again } = await suggest();
      if (!steps) return;
      const verdict = await this.propose(steps as Step[]);
      yield verdict;
      if (!verdict.ok || !again) return;
    }
  }
}

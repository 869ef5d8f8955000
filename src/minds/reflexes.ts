// Asks each body's policy for one step, at every tick, while the world waits: just as in training.
import { z } from "zod";
import { flatten } from "../protocol/observations/tokens.js";
import type { Member } from "../protocol/world-messages.js";
import type { Dispatch, Job } from "./dispatch.js";
import type { Source } from "./tape/source.js";

/** What each recurrent policy remembers, by body. */
export const PolicyMemories = z.array(z.tuple([z.int(), z.array(z.number())]));

export const hasPolicy = ({ mind }: Member, { policies }: Source): boolean =>
  mind !== undefined && policies.includes(mind);

export class Reflexes {
  /** Which policy drives each. */
  readonly #bodies = new Map<number, string>();
  readonly #memories: Map<number, number[]>;

  constructor(
    readonly dispatch: Dispatch,
    saved: z.infer<typeof PolicyMemories> | undefined,
  ) {
    this.#memories = new Map(saved);
  }

  get state(): z.infer<typeof PolicyMemories> | undefined {
    return this.#memories.size > 0 ? [...this.#memories] : undefined;
  }

  meet(member: Member): void {
    const { id, mind, alive, player } = member;
    const isDriven = alive && !player && hasPolicy(member, this.dispatch.source);
    if (!isDriven || (this.#bodies.get(id) ?? mind) !== mind) this.#memories.delete(id);
    if (isDriven) this.#bodies.set(id, mind!);
    else this.#bodies.delete(id);
  }

  /** While the asking is paused, only a question of the world's is answered. */
  async act(isPaused: boolean): Promise<void> {
    const { stage, source } = this.dispatch;
    if (stage.tick > source.lastTick) return;
    for (const body of [...this.#bodies.keys()].sort((a, b) => a - b)) {
      const isAsked = stage.questions.some((question) => question.body === body);
      if (isPaused && !isAsked) continue;
      const flight = await this.dispatch.send(await this.#jobFor(body, isAsked), await stage.reading(body));
      if (flight.passage.landsAt() === Infinity) return;
      const landed = await this.dispatch.receive(flight);
      await stage.hold(body);
      // Asked again, it would only say the same.
      if (isAsked && !("verdict" in landed && landed.verdict.ok)) await stage.takeDefault(body);
    }
  }

  async #jobFor(body: number, isAsked: boolean): Promise<Job> {
    const { stage } = this.dispatch;
    const [seen, model] = [await stage.observe(body), stage.member(body).mind!];
    const request = { observation: [...flatten(seen)], mask: seen.mask, memory: this.#memories.get(body) ?? [] };
    const setting = { world: stage.world, layout: seen.layout, inspect: () => stage.inspect() };
    return {
      name: isAsked ? "turn" : "plan",
      chatCalls: 0,
      run: async ({ calls, world }) => {
        const { action, memory, ...policy } = await calls.policy(model, request, setting);
        if (memory.length > 0) this.#memories.set(body, memory);
        const step = world.actions[action]?.step;
        return step && { model, tokensIn: 0, tokensOut: 0, steps: [step], policy };
      },
    };
  }
}

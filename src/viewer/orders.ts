// The body of the person at the page. All that it does goes through the seam, as the console's steps do.
import { type Looks, MoonvaleError, type Run, type Step, type Verdict, type WorldDescription } from "../index.js";

const MOST_LEGS = 400;
const BESIDE = 1.5;

/** How a world lets someone walk to a point, if it does. */
export function walkingIn(world: WorldDescription, looks: Looks): "moves" | "command" | "verb" | undefined {
  if (looks.type === "aspatial") return undefined;
  if (looks.has_moves) return "moves";
  if (world.commands.some(({ name }) => name === "go")) return "command";
  return verbToPlace(world) && "verb";
}

const verbToPlace = ({ verbs }: WorldDescription) =>
  verbs.find(({ args }) => args.length === 1 && args[0]!.type === "place");

interface Errand {
  /** A point, or a body to come within `near` of. */
  to: number[] | number;
  near: number;
  /** What to do on arriving. */
  deed?: Step | undefined;
  legs: number;
}

export class Player {
  /** Why the last thing asked of the body was not done. */
  refusal: string | undefined;
  #errand: Errand | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #joining: Promise<number> | undefined;

  constructor(readonly run: Run) {}

  get id(): number | undefined {
    for (const member of this.run.onlooker.members.values()) if (member.player) return member.id;
    return undefined;
  }

  get heading(): Errand["to"] | undefined {
    return this.#errand?.to;
  }

  /** Anything said or done during a replay would change a prompt, and the tape would have no answer to it. */
  get isBarred(): boolean {
    return this.run.tape !== undefined && this.run.tick <= this.run.tape.lastTick;
  }

  async join(): Promise<number> {
    if (this.isBarred) throw new MoonvaleError("this run is replaying a tape. Fork it to take part");
    return this.id ?? (this.#joining ??= this.run.addPlayer().finally(() => (this.#joining = undefined)));
  }

  act(step: Step | "pass"): Promise<void> {
    return this.#anew((me) => (step === "pass" ? this.run.pass(me) : this.#propose(me, [step])));
  }

  walk(to: Errand["to"]): Promise<void> {
    return this.#anew((me) => this.#leg(me, (this.#errand = { to, near: BESIDE, legs: 0 })));
  }

  /** Walks up to the listener first, if they are too far off and the world has a way to. */
  speak(step: Step, listener: number): Promise<void> {
    return this.#anew(async (me) => {
      const looks = await this.run.onlooker.looks();
      if (!walkingIn(this.run.world, looks)) return this.#propose(me, [step]);
      const sight = (await this.run.onlooker.portraits([me]))[0]?.sight ?? 0;
      // From the edge of sight, one step by the listener would end the conversation.
      const near = Math.min(looks.earshots[step.verb] ?? sight, Math.max(BESIDE, sight / 2));
      return this.#leg(me, (this.#errand = { to: listener, near, deed: step, legs: 0 }));
    });
  }

  /** Proposes the next leg of a walk, once the last is done. */
  async goOn(): Promise<void> {
    if (!this.#errand) return;
    const leg = this.#last.then(async () => {
      const [errand, me] = [this.#errand, this.id!];
      if (errand && !(await this.run.body(me)).busy) await this.#leg(me, errand);
    });
    await (this.#last = leg.catch((error: unknown) => {
      [this.#errand, this.refusal] = [undefined, (error as Error).message];
    }));
  }

  #anew(work: (me: number) => Promise<unknown>): Promise<void> {
    const done = this.#last.then(async () => {
      [this.#errand, this.refusal] = [undefined, undefined];
      await work(await this.join());
    });
    this.#last = done.catch(() => (this.#errand = undefined));
    return done;
  }

  async #propose(me: number, steps: Step[]): Promise<Verdict> {
    const verdict = await this.run.propose(me, steps);
    this.refusal = verdict.ok ? undefined : `Refused by ${verdict.check}: ${verdict.why}`;
    return verdict;
  }

  async #leg(me: number, errand: Errand): Promise<void> {
    const { to, near, deed } = errand;
    const [other] = typeof to === "number" ? await this.run.onlooker.portraits([to]) : [];
    const goal = typeof to === "number" ? other?.at : to;
    const [distance = 0] = goal ? await this.run.onlooker.distances(me, [goal]) : [];
    const isThere = !goal || distance <= (other ? near : 0) || errand.legs++ >= MOST_LEGS;
    const { steps, again } = isThere ? {} : await this.#stepsToward(me, goal, other?.name);
    if (steps && (await this.#propose(me, steps)).ok && (again || deed)) return;
    this.#errand = undefined;
    if (deed) await this.#propose(me, [deed]);
  }

  async #stepsToward(me: number, goal: number[], name?: string): Promise<{ steps?: Step[]; again?: boolean }> {
    const { run } = this;
    switch (walkingIn(run.world, await run.onlooker.looks())) {
      case "moves": {
        const verb = await run.onlooker.way(me, goal);
        return verb === undefined ? {} : { steps: [{ verb }], again: true };
      }
      case "command":
        return (await run.command(me, "go", name === undefined ? goal.map(String) : [name])) as { steps?: Step[] };
      case "verb": {
        const verb = verbToPlace(run.world)!;
        return { steps: [{ verb: verb.name, [verb.args[0]!.name]: { x: goal[0], y: goal[1] } }] };
      }
      default:
        throw new MoonvaleError("this world has no way of walking to a point. Use one of its verbs");
    }
  }
}

// What the page has told the player's body to do. Each order takes the place of the last.
import {
  type Looks,
  messageOf,
  MoonvaleError,
  Player,
  type Run,
  type Step,
  type Suggestion,
  type Verdict,
  type WorldDescription,
} from "../index.js";
import { Queue } from "../queue.js";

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

/** A point, or a body. */
type Goal = number[] | number;

export class Orders {
  readonly player: Player;
  /** Why the last thing asked of the body was not done. */
  refusal: string | undefined;
  readonly #queue = new Queue();
  #walk: { to: Goal; legs: AsyncGenerator<Verdict, void> } | undefined;

  constructor(readonly run: Run) {
    this.player = new Player(run);
  }

  get heading(): Goal | undefined {
    return this.#walk?.to;
  }

  /** Anything said or done during a replay would change a prompt, and the tape would have no answer to it. */
  get isBarred(): boolean {
    return this.run.tape !== undefined && this.run.tick <= this.run.tape.lastTick;
  }

  async join(): Promise<number> {
    if (this.isBarred) throw new MoonvaleError("this run is replaying a tape. Fork it to take part");
    return this.player.join();
  }

  act(step: Step | "pass"): Promise<void> {
    return this.#anew(async (me) =>
      step === "pass" ? this.run.pass(me) : this.#note(await this.player.propose([step])),
    );
  }

  walk(to: Goal): Promise<void> {
    return this.#anew((me) => {
      this.#walk = { to, legs: this.player.follow(() => this.#toward(me, to, BESIDE), MOST_LEGS) };
      return this.#nextLeg();
    });
  }

  /** Walks up to the listener first, if they are too far off and the world has a way to. */
  speak(step: Step, listener: number): Promise<void> {
    return this.#anew((me) => {
      this.#walk = { to: listener, legs: this.#walkUpAndSay(me, listener, step) };
      return this.#nextLeg();
    });
  }

  /** Proposes the next leg of a walk, once the last is done. */
  async goOn(): Promise<void> {
    if (!this.#walk) return;
    await this.#queue.run(async () => {
      try {
        if (this.#walk && !(await this.run.body(this.player.id!)).busy) await this.#nextLeg();
      } catch (error) {
        this.#walk = undefined;
        this.refusal = messageOf(error);
      }
    });
  }

  #anew(work: (me: number) => Promise<void>): Promise<void> {
    return this.#queue.run(async () => {
      this.#walk = this.refusal = undefined;
      await work(await this.join());
    });
  }

  #note({ ok, check, why }: Verdict): void {
    this.refusal = ok ? undefined : `Refused by ${check}: ${why}`;
  }

  async #nextLeg(): Promise<void> {
    const { value: verdict } = await this.#walk!.legs.next();
    if (verdict) this.#note(verdict);
    else this.#walk = undefined;
  }

  async *#walkUpAndSay(me: number, listener: number, step: Step): AsyncGenerator<Verdict, void> {
    const { onlooker, world } = this.run;
    const looks = await onlooker.looks();
    const sight = (await onlooker.portraits([me]))[0]?.sight ?? 0;
    // From the edge of sight, one step by the listener would end the conversation.
    const near = Math.min(looks.earshots[step.verb] ?? sight, Math.max(BESIDE, sight / 2));
    const approach = async (): Promise<Suggestion> => ({ ...(await this.#toward(me, listener, near)), again: true });
    if (walkingIn(world, looks)) yield* this.player.follow(approach, MOST_LEGS);
    yield await this.player.propose([step]);
  }

  /** Suggests nothing at the point, or within `near` of the body. */
  async #toward(me: number, to: Goal, near: number): Promise<Suggestion> {
    const { onlooker, world } = this.run;
    const [other] = typeof to === "number" ? await onlooker.portraits([to]) : [];
    const goal = typeof to === "number" ? other?.at : to;
    const [distance = 0] = goal ? await onlooker.distances(me, [goal]) : [];
    if (!goal || distance <= (other ? near : 0)) return {};
    switch (walkingIn(world, await onlooker.looks())) {
      case "moves": {
        const verb = await onlooker.way(me, goal);
        if (verb !== undefined) return { steps: [{ verb }], again: true };
        // A graph's links are no moves, but its named nodes can be walked to.
        const { graph, things } = await onlooker.scene();
        const node = graph && things.find(({ sort, at }) => sort === "place" && String(at) === String(goal));
        return node ? { steps: [{ verb: "GO_TO", place: node.name }], again: true } : {};
      }
      case "command":
        return this.run.command(me, "go", other ? [other.name] : goal.map(String));
      case "verb": {
        const verb = verbToPlace(world)!;
        return { steps: [{ verb: verb.name, [verb.args[0]!.name]: { x: goal[0], y: goal[1] } }] };
      }
      default:
        throw new MoonvaleError("this world has no way of walking to a point. Use one of its verbs");
    }
  }
}

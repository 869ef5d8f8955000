// What the page has told the player's body to do. An order waits for those that have yet to be carried out.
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
const MOST_WAITING = 8;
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

/** A walk has no `step`. */
interface Order {
  step?: Step;
  to?: Goal | undefined;
  legs: AsyncGenerator<Verdict, void>;
}

/** Why something was not done. It has the step, so that the form can give the player's words back. */
export interface Refusal {
  text: string;
  step?: Step | undefined;
}

export class Orders {
  readonly player: Player;
  #refusals: Refusal[] = [];
  /** How many of those a page has been shown. */
  #shown = 0;
  /** The latest that the seam accepted. */
  #accepted: Step | undefined;
  readonly #queue = new Queue();
  /** The first is being carried out. */
  #orders: Order[] = [];

  constructor(readonly run: Run) {
    this.player = new Player(run);
    run.on("stumble", ({ body, verb, why }) => {
      const step = this.#accepted?.verb === verb ? this.#accepted : undefined;
      if (body === this.player.id) this.#refuse({ text: `You could not ${verb}: ${why}`, step });
    });
  }

  get heading(): Goal | undefined {
    return this.#orders[0]?.to;
  }

  /** The steps that have yet to be put to the seam. */
  get waiting(): Step[] {
    return this.#orders.flatMap(({ step }) => step ?? []);
  }

  /** Anything said or done during a replay would change a prompt, and the tape would have no answer to it. */
  get isBarred(): boolean {
    return this.run.tape !== undefined && this.run.tick <= this.run.tape.lastTick;
  }

  /** Each stays until an order is given after it has been shown. */
  showRefusals(): Refusal[] {
    this.#shown = this.#refusals.length;
    return this.#refusals;
  }

  isRefused(step: unknown): boolean {
    return this.#refusals.some((refusal) => refusal.step === step);
  }

  async join(): Promise<number> {
    if (this.isBarred) throw new MoonvaleError("this run is replaying a tape. Fork it to take part");
    return this.player.join();
  }

  /** Walks up to whoever the step names first, if they are too far off and the world has a way to. */
  act(step: Step | "pass"): Promise<void> {
    return this.#anew(async (me) => {
      if (step === "pass") return this.run.pass(me);
      const order: Order = { step, legs: this.#walkUpAndDo(me, step, (to) => (order.to = to)) };
      await this.#add(order);
    });
  }

  walk(to: Goal): Promise<void> {
    return this.#anew((me) =>
      this.#add({ to, legs: this.player.follow(() => this.#toward(me, to, BESIDE), MOST_LEGS) }),
    );
  }

  /** Forgets the orders that have yet to be carried out. */
  stop(): Promise<void> {
    return this.#anew(async () => void (this.#orders = []));
  }

  /** Proposes the next leg or order, once the last is done. */
  async goOn(): Promise<void> {
    if (this.#orders.length === 0) return;
    await this.#queue
      .run(async () => {
        if (this.#orders.length > 0 && !(await this.run.body(this.player.id!)).busy) await this.#nextLeg();
      })
      .catch((error: unknown) => this.#giveUp(messageOf(error)));
  }

  #anew(work: (me: number) => Promise<void>): Promise<void> {
    return this.#queue.run(async () => {
      this.#refusals.splice(0, this.#shown);
      this.#shown = 0;
      await work(await this.join());
    });
  }

  /** An order takes the place of a walk, and of a step that has begun. Anything else would be lost, and is waited for. */
  async #add(order: Order): Promise<void> {
    const wasWalking = this.#orders.length === 1 && !this.#orders[0]!.step;
    this.#orders = this.#orders.filter(({ step }) => step);
    if (this.#orders.length === MOST_WAITING)
      throw new MoonvaleError(`${MOST_WAITING} steps are waiting already. Let the world play, or cancel them`);
    const [me] = await this.run.onlooker.portraits([this.player.id!]);
    const mustWait = this.#orders.length > 0 || (!wasWalking && me!.plan.length > 0 && !this.player.question);
    this.#orders.push(order);
    if (!mustWait) await this.#nextLeg().catch((error: unknown) => ((this.#orders = []), Promise.reject(error)));
  }

  async #nextLeg(): Promise<void> {
    const order = this.#orders[0]!;
    const { value: verdict } = await order.legs.next();
    if (verdict?.ok) this.#accepted = order.step;
    if (verdict && !verdict.ok) this.#giveUp(this.#worded(verdict, order));
    else if (!verdict || order.to === undefined) this.#orders.shift();
  }

  #giveUp(text: string): void {
    this.#refuse({ text, step: this.#orders.shift()?.step });
  }

  #refuse(refusal: Refusal): void {
    this.#refusals = [...this.#refusals, refusal].slice(-MOST_WAITING - 1);
  }

  /** The seam speaks of a body by the id that the form sent, and of the player as others would. */
  #worded({ check, why = "" }: Verdict, { step }: Order): string {
    const reason = why.replace(/^step 1: /, "");
    const [, id] = /^(\d+) is no one that /.exec(reason) ?? [];
    const name = this.run.onlooker.members.get(Number(id))?.name;
    if (name !== undefined) return `${name} is out of your sight. Go nearer, and try again`;
    return `${step ? `You cannot ${step.verb}` : "You cannot go there"}: ${reason}${check === "law" ? " (the law forbids it)" : ""}`;
  }

  async *#walkUpAndDo(me: number, step: Step, headFor: (to?: Goal) => void): AsyncGenerator<Verdict, void> {
    const { onlooker, world } = this.run;
    const [looks, reach] = [await onlooker.looks(), await this.player.reachOf(step.verb)];
    const other = reach && step[reach.arg];
    if (typeof other === "number" && walkingIn(world, looks) && !this.player.question) {
      const sight = (await onlooker.portraits([me]))[0]?.sight ?? 0;
      // From the edge of sight, one step by the other would take them out of it.
      const near = Math.min(reach!.within ?? sight, Math.max(BESIDE, sight / 2));
      headFor(other);
      yield* this.player.follow(async () => ({ ...(await this.#toward(me, other, near)), again: true }), MOST_LEGS);
      headFor();
    }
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

import type { Step, WorldEvent } from "../protocol/world-messages.js";
import { isAcceptedPlan, type LedgerRow, proposedIn } from "../minds/ledger.js";
import { Player } from "../run/player.js";
import type { Run } from "../run/run.js";
import { describeProposal, describeVerdict, oneLine, printable } from "./wording.js";

export interface NarratorOptions {
  write(line: string): void;
  /** Shows a line that a model is still writing, in place of the one shown before. No text takes it away. */
  draft?: ((text?: string) => void) | undefined;
}

// Sightings and meals would drown out the rest.
export const LEAST_WEIGHT = 3;

/** Tells what happens in a run: what the player witnesses or, with no player, all speech and every mind's verdict. */
export class Narrator {
  /** Whether to keep to what went wrong, as while the player is away. */
  quiet = false;
  readonly #stops: (() => void)[];
  /** The model behind each body's latest accepted plan, so that its words can be marked. */
  readonly #models = new Map<number, string | undefined>();
  /** Bodies whose plan came from the console or the program, which will want to know if it fails. */
  readonly #pressed = new Set<number>();
  readonly #player: Player;
  /** The body whose line is on show as a draft. */
  #drafter: number | undefined;
  #lastFault = "";

  constructor(
    readonly run: Run,
    readonly options: NarratorOptions,
  ) {
    this.#player = new Player(run);
    this.#stops = [
      run.on("event", (event) => this.#event(event)),
      run.on("verdict", (row) => this.#verdict(row)),
      run.on("print", (line) => options.write(printable(line))),
      run.on("notice", ({ tick, text }) => this.tell(text, tick)),
      run.on("stumble", ({ tick, body, verb, why, step }) => {
        // Its row in the ledger has been told.
        if (step && this.#player.id === undefined && !this.quiet) return;
        if (body === this.#player.id || this.#pressed.has(body))
          this.tell(`${this.#nameOf(body)} cannot ${verb} after all: ${why}`, tick);
      }),
      run.on("default", ({ tick, name }) => {
        if (this.#player.id === undefined)
          this.tell(`${name} gave no acceptable answer, so the default was taken`, tick);
      }),
      run.on("line", ({ body, name, to, words }) => {
        if (to !== this.#player.id || !words) return;
        this.#drafter = body;
        options.draft?.(printable(oneLine(`${name} is saying: ${words}`)));
      }),
      run.on("fault", ({ tick, body, name, message }) => {
        options.draft?.();
        const who = this.#player.maySee(body) ? name : "A mind";
        if (message !== this.#lastFault) this.tell(`${who} got no answer. ${message}`, tick);
        this.#lastFault = message;
      }),
    ];
  }

  tell(text: string, tick = this.run.tick): void {
    this.options.write(`${String(tick).padStart(6)}  ${printable(oneLine(text))}`);
  }

  stop(): void {
    for (const stop of this.#stops) stop();
  }

  #nameOf(body: number): string {
    return this.run.onlooker.members.get(body)?.name ?? `body ${body}`;
  }

  #event({ tick, name, text, weight, by, about, audience, speech }: WorldEvent): void {
    const player = this.#player.id;
    if (name === "death" && player !== undefined && about.includes(player)) return this.tell("You have died.", tick);
    // With no player to stand anywhere, what no one body did is the world's own news.
    if (this.quiet || (!speech && (weight < LEAST_WEIGHT || (player === undefined && by !== undefined)))) return;
    if (player !== undefined && !audience.includes(player)) return;
    if (!speech) return this.tell(text, tick);
    const model = this.#models.get(by!);
    const [speaker, listener] = [this.#nameOf(by!), speech.to === undefined ? "all" : this.#nameOf(speech.to)];
    this.tell(`${speaker} to ${listener}${model === undefined ? "" : ` [words of ${model}]`}: ${speech.words}`, tick);
  }

  #verdict(row: LedgerRow): void {
    if (isAcceptedPlan(row)) {
      this.#models.set(row.body, row.model);
      this.#pressed[row.kind === "direct" ? "add" : "delete"](row.body);
    }
    if (row.body === this.#drafter) this.options.draft?.();
    // An accepted line is told when it is said, and the console tells of the steps that it proposes.
    const first = row.ok ? (proposedIn(row).steps?.[0] as Step | undefined) : undefined;
    const isSaid = this.run.world.verbs.some(({ name, speech }) => speech && name === first?.verb);
    const isWatched = this.#player.id === undefined ? !isSaid : row.kind === "line" && !row.ok;
    // A policy takes a step at every tick, so only its refusals are news.
    if (this.quiet || !isWatched || (row.ok && row.policy)) return;
    const source = row.model === undefined ? "no model's work" : `from ${row.model}`;
    this.tell(`${row.name}'s ${row.kind} [${source}]: ${describeProposal(row)} → ${describeVerdict(row)}`, row.tick);
  }
}

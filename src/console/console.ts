import { hint, MoonvaleError, UsageError } from "../errors.js";
import type { Question, Step, Verb, Verdict } from "../protocol/world-messages.js";
import { oneNamed, unaccented } from "../names.js";
import { Player } from "../run/player.js";
import type { Run } from "../run/run.js";
import { COMMANDS } from "./commands.js";
import { LEAST_WEIGHT, Narrator, type NarratorOptions } from "./narrator.js";
import { describeVerdict, namesOf, printable, usageOf } from "./wording.js";
import { stepFrom, Words } from "./words.js";

export interface ConsoleOptions extends NarratorOptions {
  /** Whether speaking waits for the answer, as a script must. At a keyboard the answer arrives when it does. */
  patient?: boolean | undefined;
  /** What runs the ticks, in place of the run itself: a viewer's watch, whose page can then pause them. */
  through?: Pick<Run, "advance"> | undefined;
}

// A world's command may ask to be run again, as `go` does to follow someone who is walking.
const MOST_ROUNDS = 50;
const MOST_TICKS_TO_TURN = 1000;

/**
 * Your own body in a run, driven by typed lines.
 * @example await (await Console.open(run, { write: console.log })).enter("say Rusk Good evening.");
 */
export class Console {
  #interrupted = false;
  #shownAt: number | undefined;

  private constructor(
    readonly run: Run,
    readonly player: Player,
    readonly you: number,
    readonly narrator: Narrator,
    readonly options: ConsoleOptions,
  ) {}

  static async open(run: Run, options: ConsoleOptions): Promise<Console> {
    const player = new Player(run);
    const you = await player.join();
    const opened = new Console(run, player, you, new Narrator(run, options), options);
    // What happened before anyone was listening, such as a deal of cards in the world's setup.
    for (const { tick, text, weight } of run.tick === 0 ? await run.memories(you) : [])
      if (weight >= LEAST_WEIGHT) opened.narrator.tell(text, tick);
    await opened.toNextTurn();
    return opened;
  }

  readonly write = (...lines: string[]): void => lines.forEach((line) => this.options.write(printable(line)));

  /** Carries out one line, and resolves once the ticks that it takes have run. */
  async enter(line: string): Promise<void> {
    this.#interrupted = false;
    await this.#dispatch(line);
    await this.toNextTurn();
  }

  /** What the world has asked you, and is waiting on. */
  get question(): Question | undefined {
    return this.player.question;
  }

  /** Where you act only when asked, runs on until you are. Then shows any question that you have not seen. */
  async toNextTurn(): Promise<void> {
    const { run } = this;
    if (run.isOver) return;
    if (this.options.patient)
      await this.advanceWhile(
        () => run.members.some(({ id, turns, alive }) => id === this.you && turns && alive),
        MOST_TICKS_TO_TURN,
      );
    if (!this.question || this.#shownAt === run.tick) return;
    this.#shownAt = run.tick;
    const [text, { view, menu }] = [this.question.text, await run.reading(this.you)];
    const options = menu.map(
      (verb) => `${usageOf(verb)}${verb.args[0]?.options ? ` (${verb.args[0].options.join(", ")})` : ""}`,
    );
    this.write([view, text].filter(Boolean).join(" "), `Answer with: ${[...options, "pass"].join(" | ")}`);
  }

  async #dispatch(line: string): Promise<void> {
    const words = new Words(line);
    const typed = words.next();
    const name = typed.toLowerCase();
    if (name === "" || name.startsWith("#")) return;
    const command = oneNamed(typed, this.run.world.commands, (each) => each.name);
    if (command) return this.#worldCommand(command.name, words);
    if (Object.hasOwn(COMMANDS, name)) return COMMANDS[name]!.run(this, words, COMMANDS[name]!.usage);
    const verb = this.verbNamed(typed);
    if (name === "pass" && this.question && !verb) return this.run.pass(this.you);
    if (verb) return this.#verb(verb, stepFrom(verb, words, this.run.members));
    throw new UsageError(`there is no command "${typed}". ${hint(name, namesOf(this.entries()))}`);
  }

  /** Plays a script: the same lines, with `#` comments. An error names the script's line. */
  async play(script: string, name: string): Promise<void> {
    for (const [i, line] of script.split(/\r\n?|\n/).entries()) {
      if (/^\s*(#|$)/.test(line)) continue;
      if (this.run.outcome !== undefined) return;
      this.write(`> ${line.trim()}`);
      await this.enter(line).catch((error: unknown) => {
        // An error with a place of its own keeps it.
        const isTheLines =
          error instanceof UsageError || (error instanceof MoonvaleError && !/^\S+:\d*:? /.test(error.message));
        throw isTheLines ? new MoonvaleError(`${name}:${i + 1}: ${error.message}`) : error;
      });
      if (this.#interrupted) return;
    }
  }

  /** Ends the line under way at its next stretch. */
  interrupt(): void {
    this.#interrupted = true;
  }

  /** Everything that can be typed. */
  entries(): { name: string; usage: string; what: string }[] {
    const { verbs, commands } = this.run.world;
    const all = [
      ...commands.map(({ name, usage, what }) => ({ name, usage: `${name} ${usage}`.trim(), what })),
      ...Object.entries(COMMANDS).map(([name, { usage, what }]) => ({ name, usage, what })),
      ...verbs.map((verb) => ({ name: verb.name, usage: usageOf(verb), what: verb.what })),
    ];
    return all.filter(({ name }, i) => all.findIndex((other) => other.name === name) === i);
  }

  /** What the last word of a line could become. */
  complete(line: string): [candidates: string[], word: string] {
    const words = line.trimStart().split(/\s+/);
    const word = words.at(-1)!;
    const isVerb = words.length === 3 && words[0] === "press";
    const living = this.run.members.filter(({ alive }) => alive);
    const choices = namesOf(words.length === 1 ? this.entries() : isVerb ? this.run.world.verbs : living);
    return [
      choices.filter((choice) => unaccented(choice).startsWith(unaccented(word))).map((choice) => `${choice} `),
      word,
    ];
  }

  verbNamed(name: string): Verb | undefined {
    return oneNamed(name, this.run.world.verbs, (verb) => verb.name);
  }

  advance(ticks: number, hz?: number): Promise<void> {
    return (this.options.through ?? this.run).advance(ticks, { hz, until: () => this.#interrupted });
  }

  /** Goes tick by tick, so that it stops at the same tick whatever the pace. */
  async advanceWhile(test: () => boolean | Promise<boolean>, mostTicks: number): Promise<void> {
    const end = this.run.tick + mostTicks;
    const canGoOn = (): boolean => !this.#interrupted && this.run.outcome === undefined && !this.question;
    while (this.run.tick < end && canGoOn() && (await test())) await this.advance(1);
  }

  /** Tells of a refusal, or else waits until your body has finished the steps. */
  async #seeThrough(verdict: Verdict): Promise<void> {
    if (!verdict.ok)
      this.narrator.tell(describeVerdict(verdict) + (verdict.check === "grounding" ? ". Try look or who" : ""));
    else
      await this.advanceWhile(async () => (await this.run.body(this.you)).busy, 2 * this.run.world.seam.horizon_ticks);
  }

  async #verb(verb: Verb, step: Step): Promise<void> {
    const { run, narrator } = this;
    const listener = verb.speech ? run.members.find(({ name }) => name === step[verb.args[0]!.name]) : undefined;
    const verdict = await this.player.propose([step]);
    await this.#seeThrough(verdict);
    if (!verdict.ok || !listener || listener.turns) return;
    if (!run.willAnswer(listener.id))
      return narrator.tell(`${listener.name} hears you, but no mind is there to answer. --live attaches a model`);
    if (!this.options.patient) return;

    let [accepted, heard] = [false, false];
    const stops = [
      run.on("verdict", (row) => (accepted ||= row.body === listener.id && row.kind === "line" && row.ok)),
      run.on("event", ({ by, speech }) => (heard ||= accepted && by === listener.id && speech !== undefined)),
    ];
    await this.advanceWhile(() => !heard && (accepted || run.willAnswer(listener.id)), 3 * run.world.seam.fresh_ticks);
    for (const stop of stops) stop();
    if (!heard) narrator.tell(`${listener.name} has not answered`);
  }

  async #worldCommand(name: string, words: Words): Promise<void> {
    const given: string[] = [];
    while (!words.isEmpty) given.push(words.name(this.run.members));
    const suggest = async () => {
      const result = await this.run.command(this.you, name, given);
      if (result.text !== undefined) this.write(result.text);
      return result;
    };
    if (this.run.outcome !== undefined) return;
    for await (const verdict of this.player.follow(suggest, MOST_ROUNDS)) {
      await this.#seeThrough(verdict);
      if (this.#interrupted || this.run.outcome !== undefined) return;
    }
  }
}

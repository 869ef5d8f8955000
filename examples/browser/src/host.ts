// The game's worker, and the only file that calls Moonvale. Models' replies and memories are dealt with here, so they
// never cost the page a frame.
import { expose, type Remote } from "comlink";
import { found, type FoundOptions, type Run } from "moonvale/browser";
import thought from "moonvale/configs/thought-game.json";
import type { HarbourWorld as Harbour } from "../world/world.js";
import type { Point } from "./map.ts";

export type Stage = "stranger" | "oil" | "lantern" | "signal" | "done";
export type Item = Harbour["inputs"]["trade"]["item"];

/** All that a frame shows. */
export interface Snapshot {
  you: Harbour["bodies"]["traveller"];
  villagers: Harbour["bodies"]["villager"][];
  state: { stage: Stage; shells: Point[] };
  hour: number;
  tickMs: number;
}

/** What the page does for the world. */
export interface Game {
  hear(body: number, to: number | undefined, words: string): void;
  tell(text: string): void;
  ferrySees(point: Point): boolean;
}

/** Who finds the villagers' words. */
export type Voices = { source: "script" | "proxy" } | { source: "ollama"; address: string; model: string };

function optionsFor(voices: Voices): FoundOptions {
  if (voices.source === "script") return { params: { scripted: true } };
  // The proxy is on the page's own origin. It has the key, and chooses the model.
  const [server, name] = voices.source === "ollama" ? [voices.address, voices.model] : ["/v1", "game"];
  const models = { hero: { name }, small: { name }, embedding: null };
  return { params: { scripted: false }, live: true, servers: [server], models, thought };
}

let files: Record<string, string>;
let game: Remote<Game>;
let run: Run<Harbour>;
let voices: Voices = { source: "script" };

async function open(chosen: Voices, save?: Uint8Array): Promise<Run<Harbour>> {
  const opened = await found<Harbour>(() => files, { ...optionsFor(chosen), save });
  // A line streams in as the model writes it, and is an event once the seam has let it be said.
  opened.on("line", ({ body, to, words }) => words && game.hear(body, to, words));
  opened.on("event", ({ name, text, by, speech }) => {
    if (speech) void game.hear(by!, speech.to, speech.words);
    else if (name === "found" || name === "quest" || name === "unseen") void game.tell(text);
  });
  opened.on("fault", ({ name, message }) => game.tell(`${name} is lost for words: ${message}`));
  opened.on("notice", ({ text }) => console.info(text));
  opened.onQuery("ferry_sees", async ({ who }) => ({ is_seen: await game.ferrySees(who) }));
  return opened;
}

/** The old run goes on if the new one cannot start. */
async function restart(chosen: Voices, save: Uint8Array): Promise<void> {
  const opened = await open(chosen, save);
  const old = run;
  [run, voices] = [opened, chosen];
  await old.close();
}

const host = {
  async start(world: typeof files, page: Game): Promise<void> {
    [files, game] = [world, page as unknown as Remote<Game>];
    run = await open(voices);
    await run.addPlayer();
  },

  async tick(count: number): Promise<Snapshot> {
    // Calls take effect in order, so these need not wait for each other, and a load cannot come between them.
    const [, [you], villagers, state] = await Promise.all([
      run.advance(count),
      run.bodies("traveller"),
      run.bodies("villager"),
      run.state(),
    ]);
    const { day_ticks, first_midnight } = run.world.calendar!;
    const hour = ((24 * (run.tick - first_midnight)) / day_ticks) % 24;
    return { you: you!, villagers, state: state as Snapshot["state"], hour, tickMs: 1000 / run.world.hz };
  },

  async propose(step: Harbour["steps"]): Promise<void> {
    const { ok, why } = await run.propose("you", [step]);
    if (!ok) await game.tell(step.verb === "go" ? "You cannot stand there." : why!);
  },

  trade: (item: Item) => run.send("trade", { item }) as Promise<{ ok: boolean; text: string }>,
  raiseLantern: () => run.send("raise_lantern"),
  save: () => run.save(),
  load: (save: Uint8Array) => restart(voices, save),
  setVoices: async (chosen: Voices) => restart(chosen, await run.save()),

  async reload(edited: typeof files): Promise<void> {
    const earlier = files;
    files = edited;
    try {
      await run.reload();
    } catch (error) {
      files = earlier;
      throw error;
    }
  },
};

export type Host = typeof host;
expose(host);

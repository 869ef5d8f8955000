// All that the game asks of Moonvale to start a run, and to read it for a frame.
import { type BodyView, found, type FoundOptions, type Run } from "moonvale/browser";
import thought from "moonvale/configs/thought-game.json";
import type { Point } from "./map.ts";

export type Stage = "stranger" | "oil" | "lantern" | "signal" | "done";

export interface Snapshot {
  you: BodyView;
  villagers: BodyView[];
  state: { stage: Stage; shells: Point[] };
  hour: number;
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

export async function start(files: () => Record<string, string>, voices: Voices, save?: Uint8Array): Promise<Run> {
  const run = await found(files, { ...optionsFor(voices), save });
  if (!save) await run.addPlayer();
  return run;
}

export async function snapshotOf(run: Run): Promise<Snapshot> {
  const [bodies, state] = await Promise.all([run.bodies(), run.state()]);
  const { day_ticks, first_midnight } = run.world.calendar!;
  return {
    you: bodies.find(({ kind }) => kind === "traveller")!,
    villagers: bodies.filter(({ kind }) => kind === "villager"),
    state: state as unknown as Snapshot["state"],
    hour: ((24 * (run.tick - first_midnight)) / day_ticks) % 24,
  };
}

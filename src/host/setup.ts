// All that a run goes by: its settings, its world's files, its tape and its script. The store keeps it with the run.
import { basename, resolve } from "node:path";
import { z } from "zod";
import { parsedJson, stableJson } from "../json.js";
import type { WorldFiles } from "../runtime/world-vm.js";
import { parseTape, type Tape, TAPE_VERSION, type TapeHeader } from "../models/tape.js";
import { parse } from "../parse.js";
import { Scripted } from "../run/inputs.js";
import { MindConfig } from "../run/options.js";
import { Origin } from "../run/save.js";
import type { SetupTexts } from "../store/open-run.js";
import { shown } from "../files/read.js";

const Settings = z.object({
  version: z.literal(1),
  origin: Origin,
  /** Where the world's first file was. */
  entry: z.string(),
  /** By parameter, the paths of the files that the user named. No others are read outside the world's folder. */
  named: z.record(z.string(), z.string()).optional(),
  runtime: z.string(),
  limits: z.object({ timeMs: z.number(), memoryBytes: z.number() }),
  hz: z.union([z.number(), z.literal("watched")]),
  minding: MindConfig,
});
const Files = z.record(z.string(), z.object({ path: z.string(), text: z.string() }));

export interface Setup extends z.infer<typeof Settings> {
  /** By the names that the world's code uses for them. */
  files: z.infer<typeof Files>;
  /** The text of a tape: the one replayed, or else one whose answers need not be asked for again. */
  tape?: string | undefined;
  script: Scripted[];
}

export function textsOf({ files, tape, script, ...settings }: Setup): SetupTexts {
  const scripted = script.length > 0 ? stableJson(script) : undefined;
  return { settings: stableJson(settings), files: stableJson(files), tape, script: scripted };
}

export function setupFrom(run: string, texts: SetupTexts): Setup {
  const read = <T>(schema: z.ZodType<T>, text: string): T => parse(schema, parsedJson(text), `the setup of run ${run}`);
  const script = read(z.array(Scripted), texts.script ?? "[]");
  return { ...read(Settings, texts.settings), files: read(Files, texts.files), tape: texts.tape, script };
}

export function tapeOf({ tape, minding }: Setup): Tape | undefined {
  return tape === undefined ? undefined : parseTape(minding.replays ?? "the run's tape", tape);
}

export function tapeHeader({ origin: { seed, params }, minding }: Setup, world: string): TapeHeader {
  const { models, minds, policies, thought } = minding;
  return { tape: "moonvale", version: TAPE_VERSION, world, seed, params, models, minds, policies, thought };
}

/**
 * Serves the setup's own files. One that it lacks is looked for on `disk`, and from then on it has that too.
 * `lateDisk` is for one that is first asked for mid-run, which even a resumed run has to look for.
 */
export function filesOf(
  { entry, files }: Setup,
  disk: WorldFiles | undefined,
  lateDisk: WorldFiles | undefined,
): WorldFiles {
  const kept = (name: string): Setup["files"][string] | undefined =>
    Object.hasOwn(files, name) ? files[name] : undefined;
  async function read(name: string, from: WorldFiles | undefined): Promise<string | undefined> {
    const text = kept(name)?.text ?? (await from?.read(name));
    if (text !== undefined) files[name] ??= { path: resolve(from!.pathOf(name)), text };
    return text;
  }
  return {
    entry: basename(entry),
    read: (name) => read(name, disk),
    readLate: (name) => read(name, lateDisk),
    pathOf: (name) => shown(kept(name)?.path ?? disk?.pathOf(name) ?? name),
  };
}

// A bundle is a zip file that holds all that a run or a sweep was made from. docs/formats.md describes it.
import { createHash } from "node:crypto";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { z } from "zod";
import { messageOf, MoonvaleError } from "../../errors.js";
import { parsedJson } from "../../json.js";
import { Interview } from "../../minds/interview.js";
import { Questions } from "../../minds/questions.js";
import { parse } from "../../parse.js";
import { Input } from "../../run/inputs.js";
import { Origin } from "../../run/save.js";
import { MOST_RUNS } from "../sweep/design.js";
import { Plan } from "../sweep/plan.js";

const BUNDLE_VERSION = 1;
export const MOST_BUNDLE_BYTES = 500 * 2 ** 20;
/** A zip file without its 64-bit extension holds no more. */
const MOST_ENTRIES = 65_535;
const MANIFEST = "bundle.json";

const Tick = z.int().min(0);
/** The name of another file in the zip. */
const Entry = z.string();

/** What a run went by from some tick on. A fork or a reload begins another. */
const Stage = z.object({
  tick: Tick,
  origin: Origin,
  entry: z.string(),
  /** By the names that the world's code uses for them. */
  files: z.record(z.string(), Entry),
  tape: Entry.optional(),
  inputs: z.array(z.object({ tick: Tick, input: Input })),
});
export type Stage = z.infer<typeof Stage>;

/** What a replay must come to. */
const Proof = z.object({
  tick: Tick,
  digest: z.string(),
  /** A hash of its memories and proposals. */
  rows: z.string(),
  measures: z.record(z.string(), z.number().nullable()),
});
export type Proof = z.infer<typeof Proof>;

export const Surveys = z.array(
  z.object({ id: z.string(), tick: Tick, questions: Questions, answers: z.array(Interview) }),
);

const BundledRun = Proof.extend({
  run: z.string(),
  world: z.string(),
  runtime: z.string(),
  stages: z.array(Stage).min(1),
  surveys: Entry.optional(),
});
export type BundledRun = z.infer<typeof BundledRun>;

const Mark = z.object({ bundle: z.literal("moonvale"), version: z.int() });

const Manifest = Mark.extend({
  /** The release that made the bundle. */
  moonvale: z.string(),
  runs: z.array(BundledRun).min(1).max(MOST_RUNS),
  sweep: Plan.optional(),
});
type Manifest = z.infer<typeof Manifest>;

export const sha256 = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex");

const README = `This is a Moonvale bundle: a run or a sweep, with its world, data, settings and the models' answers.
To replay it and confirm its digests, with no model:

    moonvale replay THIS-FILE.zip

bundle.json lists the runs. files/ has the world and its data, tapes/ each prompt and answer, and surveys/ any interviews.
`;

/** The same contents give the same bytes, so that a bundle can be cited by its hash. */
export function zipped(contents: Omit<Manifest, keyof z.infer<typeof Mark>>, texts: Map<string, string>): Uint8Array {
  const manifest: Manifest = { bundle: "moonvale", version: BUNDLE_VERSION, ...contents };
  const all = [["README.txt", README], [MANIFEST, JSON.stringify(manifest, undefined, 1)], ...texts] as [
    string,
    string,
  ][];
  const entries = all.map(([name, text]) => [name, strToU8(text)] as const);
  if (entries.length > MOST_ENTRIES || entries.reduce((sum, [, bytes]) => sum + bytes.length, 0) > MOST_BUNDLE_BYTES)
    throw new MoonvaleError(
      `a bundle holds at most ${MOST_ENTRIES} files and ${MOST_BUNDLE_BYTES / 2 ** 20} MB, and this one would have more. Split the sweep`,
    );
  return zipSync(Object.fromEntries(entries), { mtime: new Date(2000, 0, 1) });
}

/** Opens a bundle in memory. Nothing in it is ever written out under a name of its choosing. */
export function unzipped(name: string, bytes: Uint8Array): { manifest: Manifest; read: (entry: string) => string } {
  let files: Record<string, Uint8Array>;
  try {
    // By the sizes that it declares, before anything is unpacked. No more than those is ever unpacked.
    let total = 0;
    unzipSync(bytes, { filter: ({ size, originalSize }) => (total += Math.max(size, originalSize)) < 0 });
    if (total > MOST_BUNDLE_BYTES) throw new Error(`it would unpack to more than ${MOST_BUNDLE_BYTES / 2 ** 20} MB`);
    files = unzipSync(bytes);
  } catch (error) {
    throw new MoonvaleError(`${name} cannot be read as a bundle: ${messageOf(error)}. Get a whole copy of it`);
  }
  function read(entry: string): string {
    if (Object.hasOwn(files, entry)) return strFromU8(files[entry]!);
    throw new MoonvaleError(`${name} lacks its file ${entry}. Use a bundle just as \`moonvale export\` wrote it`);
  }
  const json = parsedJson(read(MANIFEST));
  const { version } = parse(Mark, json, `${name} is not a Moonvale bundle`);
  if (version > BUNDLE_VERSION)
    throw new MoonvaleError(`${name} is a bundle of version ${version}, from a newer Moonvale. Upgrade to replay it`);
  return { manifest: parse(Manifest, json, `${name}: ${MANIFEST}`), read };
}

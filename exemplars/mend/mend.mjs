// Lets an agent mend a copy of the bakery, from the tape or with a model:
//   node exemplars/mend/mend.mjs [--live] [--record] [--model NAME] [--out FOLDER]
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createHost, MoonvaleError, scenariosIn } from "moonvale";

const { values } = parseArgs({
  options: {
    live: { type: "boolean" },
    record: { type: "boolean" },
    model: { type: "string", default: "smollm2:1.7b-instruct-q4_K_M" },
    out: { type: "string" },
  },
});
const here = (name) => join(import.meta.dirname, name);
const folder = values.out ?? mkdtempSync(join(tmpdir(), "bakery-"));
const file = join(folder, "world.lua");
cpSync(here("bakery"), folder, { recursive: true, force: false, errorOnExist: true });

const ports = {
  "world.read": () => readFileSync(file, "utf8"),
  "world.write": (text) => writeFileSync(file, text),
  async "world.test"() {
    const [scenarios, failures] = [await scenariosIn(join(folder, "scenarios.lua")), []];
    // The folder differs from run to run, so it must stay out of the prompts.
    for (const { run } of scenarios)
      await run().catch(({ message }) => failures.push(message.split("\n")[0].replace(/^.*\.lua:\d*:? /, "")));
    return { total: scenarios.length, failures };
  },
};

const tape = here("mend.tape");
const answers = values.record ? { live: true, record: tape } : values.live ? { live: true } : { from: tape };
const host = await createHost();
try {
  await host.runFile({ path: here("mend.lua"), ports, ...answers }, values.model);
  console.log(`The mended world is ${file}`);
} catch (error) {
  if (!(error instanceof MoonvaleError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await host.close();
}

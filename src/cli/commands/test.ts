import { MoonvaleError, type Scenario, scenarioFiles, scenariosIn, UsageError } from "../../index.js";
import type { Flags } from "../flags.js";
import { note, say, sayJson } from "../output.js";
import { hostOptions } from "../settings.js";

interface Outcome {
  file: string;
  name: string;
  seconds: number;
  error?: string | undefined;
}

async function outcomeOf({ file, name, run }: Scenario): Promise<Outcome> {
  const startedMs = performance.now();
  const error = await run().catch((thrown: unknown) => {
    if (!(thrown instanceof MoonvaleError)) throw thrown;
    return thrown.message;
  });
  return { file, name, seconds: (performance.now() - startedMs) / 1000, error: error ?? undefined };
}

export default async function test(paths: string[], flags: Flags): Promise<number> {
  const write = flags.json ? note : say;
  const options = { ...hostOptions(flags), print: (line: string) => write(line) };
  const outcomes: Outcome[] = [];
  for (const file of (paths.length > 0 ? paths : ["."]).flatMap(scenarioFiles)) {
    const scenarios = await scenariosIn(file, options).then(
      (all) => all.filter(({ name }) => name.toLowerCase().includes(flags.only?.toLowerCase() ?? "")),
      (error: unknown) => {
        if (error instanceof UsageError) throw error;
        return [{ file, name: "the file loads", run: () => Promise.reject(error as Error) }];
      },
    );
    if (scenarios.length > 0) write(scenarios[0]!.file);
    for (const scenario of scenarios) {
      const outcome = await outcomeOf(scenario);
      outcomes.push(outcome);
      write(`  ${outcome.error === undefined ? "ok  " : "FAIL"}  ${outcome.name} (${outcome.seconds.toFixed(1)} s)`);
      if (outcome.error !== undefined) write(outcome.error.replace(/^/gm, "        "));
    }
  }
  if (outcomes.length === 0)
    throw new MoonvaleError(
      flags.only === undefined
        ? "no scenario was found. They live in files named *_test.lua"
        : `no scenario has "${flags.only}" in its name`,
    );

  const failed = outcomes.filter(({ error }) => error !== undefined).length;
  if (flags.json) sayJson({ passed: outcomes.length - failed, failed, scenarios: outcomes });
  else say(`${outcomes.length - failed} passed, ${failed} failed`);
  return failed > 0 ? 1 : 0;
}

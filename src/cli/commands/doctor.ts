import { oneLine, printable, probeModels, type ProbeResult, table, UsageError } from "../../index.js";
import type { Flags } from "../flags.js";
import { withHost } from "../lifecycle.js";
import { note, reportFindings, say, sayJson } from "../output.js";
import { hostOptions } from "../settings.js";

const LONGEST_ANSWER = 300;

function scores(results: ProbeResult[]): string[] {
  const sets = [...new Set(results.map(({ set }) => set))];
  const rowOf = (title: string, among: ProbeResult[]): string[] => [
    title,
    ...sets.map((set) => {
      const asked = among.filter((each) => each.set === set);
      return `${asked.filter(({ passed }) => passed).length} of ${asked.length}`;
    }),
  ];
  const jobs = [...new Set(results.map(({ job }) => job))];
  const rows = jobs.map((job) =>
    rowOf(
      job,
      results.filter((each) => each.job === job),
    ),
  );
  return table([["job", ...sets], ...rows, rowOf("all", results)]);
}

/** A low score is a finding about a model, and no failure of the command. */
async function probe(flags: Flags): Promise<number> {
  if (flags.db !== undefined) throw new UsageError("--db does nothing with --probe, which stores nothing");
  const results: ProbeResult[] = [];
  for await (const result of probeModels({ ...hostOptions(flags), notice: note })) {
    results.push(result);
    const { set, job, name, passed, answer } = result;
    // What is held out stays unread, unless someone asks for the JSON.
    if (!flags.json && set === "tuning")
      say(
        printable(passed ? `pass  ${job}: ${name}` : `FAIL  ${job}: ${name}\n      ${oneLine(answer, LONGEST_ANSWER)}`),
      );
  }
  if (flags.json) sayJson(results);
  else say(["", ...scores(results)].join("\n"));
  return 0;
}

export default function doctor(flags: Flags): Promise<number> {
  if (flags.probe) return probe(flags);
  return withHost(flags, async (host) => reportFindings(await host.diagnose(), flags.json));
}

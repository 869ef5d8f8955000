import { describeSummary } from "../../index.js";
import type { Flags } from "../flags.js";
import { INTERRUPTED, interruption, withHost } from "../lifecycle.js";
import { say, sayJson } from "../output.js";
import { plotterOf } from "../plotting.js";
import { progressLine } from "../progress.js";
import { describeSweep } from "../sweep-table.js";

export default async function replay(path: string, flags: Flags): Promise<number> {
  const plot = plotterOf(flags);
  const signal = interruption();
  const show = progressLine(flags);
  return withHost(flags, async (host) => {
    const replayed = await host
      .replay(path, {
        signal,
        onProgress: ({ done, total }) => show(`${done} of ${total} runs replayed`, done / total),
      })
      .catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error)));
    if (!replayed) return INTERRUPTED;
    const { runs, sweep, sha256, moonvale } = replayed;
    const what = runs.length === 1 ? "The run comes to its" : `All ${runs.length} runs come to their`;
    if (flags.json) sayJson(replayed);
    else {
      say("", ...(sweep ? describeSweep(sweep) : describeSummary(runs[0]!)), "");
      say(`Confirmed. ${what} digest, rows and measures.`, `Made by Moonvale ${moonvale}. SHA-256 ${sha256}`);
    }
    await plot(host, sweep?.id ?? runs[0]!.run);
    return 0;
  });
}

import { figure, oneLine, type StoredRun, table, troublesOf, UsageError } from "../../index.js";
import type { Flags } from "../flags.js";
import { withHost } from "../lifecycle.js";
import { note, say, sayJson } from "../output.js";
import { numberFlag } from "../settings.js";

const HEADS = ["run", "started", "world", "seed", "tick", "status", "digest", "faults", "refusals", "defaults", ""];

function cellsOf({ run, startedAt, world, seed, tick, status, digest, ...more }: StoredRun): string[] {
  const notes = [
    ...Object.entries(more.params).map(([name, value]) => `${name}=${value}`),
    more.parent && `fork of ${more.parent} at ${more.forkedAt}`,
    more.outcome,
    more.error ?? more.minds?.unanswered,
  ];
  const { verdicts, steps, defaults = 0, minds } = more;
  // Only a run that was closed has a summary.
  const troubles = verdicts && steps && troublesOf({ verdicts, steps, defaults, minds });
  return [
    run,
    startedAt,
    world,
    `${seed}`,
    `${tick}`,
    status,
    digest ?? "",
    ...(troubles ? Object.values(troubles).map(figure) : ["", "", ""]),
    oneLine(notes.filter(Boolean).join(", "), 80),
  ];
}

export default async function runs(flags: Flags): Promise<void> {
  const limit = numberFlag(flags, "limit", 1);
  if (flags.remove && limit !== undefined) throw new UsageError("--limit cannot go with --remove");
  await withHost(flags, async (host) => {
    if (flags.remove) {
      const removed = await host.removeRuns(...flags.remove);
      return flags.json ? sayJson({ removed }) : say(...removed.map((id) => `removed run ${id}`));
    }
    const stored = await host.runs({ limit });
    if (flags.json) sayJson(stored);
    else if (stored.length === 0) note("There are no runs yet. Start one with `moonvale run village`.");
    else say(...table([HEADS, ...stored.map(cellsOf)]));
  });
}

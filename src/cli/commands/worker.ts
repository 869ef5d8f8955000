import type { JobEvent } from "../../index.js";
import type { Flags } from "../flags.js";
import { interruption, withHost } from "../lifecycle.js";
import { note } from "../output.js";
import { numberFlag } from "../settings.js";

export default async function worker(flags: Flags): Promise<void> {
  const onJob = ({ run, state, error }: JobEvent): void => note(`run ${run} ${state}${error ? `: ${error}` : ""}`);
  const options = { jobs: numberFlag(flags, "jobs", 1), untilIdle: flags.untilIdle, signal: interruption(), onJob };
  await withHost(flags, (host) => host.work(options));
}

import type { Flags } from "../flags.js";
import { withHost } from "../lifecycle.js";
import { reportFindings } from "../output.js";

export default function doctor(flags: Flags): Promise<number> {
  return withHost(flags, async (host) => reportFindings(await host.diagnose(), flags.json));
}

import { allowNet, UsageError } from "../../index.js";
import type { Flags } from "../flags.js";
import { withHost } from "../lifecycle.js";
import { say } from "../output.js";

export default async function lua(path: string, args: string[], flags: Flags): Promise<void> {
  const { live, record, from } = flags;
  if (from !== undefined && flags.allowNet) throw new UsageError("--allow-net does nothing in a replay. Leave it out");
  const ports = { fetch: flags.allowNet && allowNet(flags.allowNet), print: say };
  await withHost(flags, (host) => host.runFile({ path, live, record, from }, ...args), ports);
}

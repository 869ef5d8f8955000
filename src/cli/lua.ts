import { allowNet, createHost, UsageError } from "../index.js";
import type { Flags } from "./flags.js";
import { say } from "./output.js";
import { databaseOf, hostOptions } from "./settings.js";

export default async function lua(path: string, args: string[], flags: Flags): Promise<void> {
  const { live, record, from } = flags;
  if (from !== undefined && flags.allowNet) throw new UsageError("--allow-net does nothing in a replay. Leave it out");
  const host = await createHost({
    ...hostOptions(flags),
    db: databaseOf(flags),
    fetch: flags.allowNet && allowNet(flags.allowNet),
    print: say,
  });
  try {
    await host.runFile({ path, live, record, from }, ...args);
  } finally {
    await host.close();
  }
}

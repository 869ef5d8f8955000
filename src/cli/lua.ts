import { allowNet, createHost } from "../index.js";
import type { Flags } from "./flags.js";
import { say } from "./output.js";
import { databaseOf, hostOptions } from "./settings.js";

export default async function lua(script: string, args: string[], flags: Flags): Promise<void> {
  const host = await createHost({
    ...hostOptions(flags),
    db: databaseOf(flags),
    fetch: flags.allowNet && allowNet(flags.allowNet),
    print: say,
  });
  try {
    await host.runFile(script, ...args);
  } finally {
    await host.close();
  }
}

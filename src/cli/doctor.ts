import { createHost } from "../index.js";
import type { Flags } from "./flags.js";
import { reportFindings } from "./output.js";
import { databaseOf, hostOptions } from "./settings.js";

export default async function doctor(flags: Flags): Promise<number> {
  const host = await createHost({ ...hostOptions(flags), db: databaseOf(flags) });
  try {
    return reportFindings(await host.diagnose(), flags.json);
  } finally {
    await host.close();
  }
}

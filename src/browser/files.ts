import { hint, UsageError } from "../errors.js";
import type { WorldFiles } from "../lua/world-vm.js";

const ENTRY = "world.lua";

/** The name of a bundled world, or a world's files as text by their names, `world.lua` among them. */
export type World = string | Record<string, string>;

export async function filesOf(world: World): Promise<WorldFiles> {
  const bundled = (): Promise<typeof import("./bundled.js")> => import("./bundled.js");
  const own = new Map(typeof world === "string" ? [] : Object.entries(world));
  const folder = typeof world === "string" ? `worlds/${world.toLowerCase()}/` : "";

  async function read(name: string): Promise<string | undefined> {
    const text = folder ? (await bundled()).bundledFile(folder + name) : own.get(name)?.replace(/^\uFEFF/, "");
    return text ?? (name.startsWith("configs/") ? (await bundled()).bundledFile(name) : undefined);
  }

  if ((await read(ENTRY)) !== undefined) return { entry: ENTRY, read, pathOf: (name) => folder + name };
  if (typeof world !== "string") throw new UsageError(`a world's files must include one named "${ENTRY}"`);
  throw new UsageError(`there is no bundled world "${world}". ${hint(world, (await bundled()).bundledWorlds)}`);
}

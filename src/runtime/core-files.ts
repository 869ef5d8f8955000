import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../package-root.js";

/** The source of the core module that `require(name)` means, if there is one. */
export function readCore(name: string): Uint8Array | undefined {
  if (!/^[\w-]+(\.[\w-]+)*$/.test(name)) return undefined;
  const stem = join(PACKAGE_ROOT, "core", ...name.split("."));
  const path = [`${stem}.lua`, join(stem, "init.lua")].find((each) => existsSync(each));
  return path ? readFileSync(path) : undefined;
}

import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

/** The folder that holds `core`, `worlds` and `configs`. `src` and `dist` both sit directly in it. */
export const PACKAGE_ROOT = fileURLToPath(new URL("..", import.meta.url));

export const VERSION = (createRequire(import.meta.url)("../package.json") as { version: string }).version;

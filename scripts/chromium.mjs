import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The Chromium on the PATH, if there is one. */
export const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

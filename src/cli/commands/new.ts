import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { MoonvaleError, UsageError } from "../../index.js";
import { editorFiles, TEMPLATE } from "../editor.js";
import { say } from "../output.js";

export default async function create(folder: string): Promise<void> {
  const name = basename(resolve(folder));
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]*$/u.test(name))
    throw new UsageError(`"${name}" cannot name a world. Use letters, digits, spaces and dashes`);
  const entry = join(folder, "world.lua");
  try {
    if (existsSync(folder) && readdirSync(folder).length > 0)
      throw new Error("it already holds files. Choose another name");
    for (const file of ["world.lua", "world_test.lua"]) cpSync(join(TEMPLATE, file), join(folder, file));
    for (const [path, text] of editorFiles(folder)) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    }
    writeFileSync(entry, readFileSync(entry, "utf8").replace('name = "template"', `name = "${name}"`));
  } catch (error) {
    throw new MoonvaleError(`cannot make ${folder}: ${(error as Error).message}`);
  }
  const path = /\s/.test(folder) ? `"${folder}"` : folder;
  say(
    `Made ${entry}, a scenario, and types for an editor that opens the folder. Next:`,
    ...["run", "test", "play"].map((command) => `  npx moonvale ${command} ${path}`),
  );
}

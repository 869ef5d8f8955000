import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { Console } from "../../console/console.js";
import { hint, MoonvaleError, UsageError } from "../../errors.js";
import type { LuaValue } from "../../protocol/codec.js";
import { LuaError } from "../../runtime/lua-error.js";
import { emptyAsRecord, luaText } from "../../protocol/shapes.js";
import type { Ports } from "../../runtime/vm.js";
import { parse } from "../../parse.js";
import type { Awaitable, Db } from "../../store/database/db.js";
import type { Run } from "../../run/run.js";
import { isFile, readText, shown } from "../../files/read.js";
import { Host, type LoadOptions } from "../host.js";
import type { HostOptions, RunOptions } from "../options.js";
import { Script, scriptFile } from "../../scripts/script.js";

export interface Scenario {
  name: string;
  file: string;
  /** Rejects if the scenario fails. Each call starts afresh, with a database in memory. */
  run(this: void): Promise<void>;
}

export interface ScenarioOptions extends Omit<HostOptions, "db"> {
  /** Makes each scenario's database, in place of one in memory. */
  db?: (() => Awaitable<Db>) | undefined;
}

// prettier-ignore
export const RUN_MEMBERS = [
  "tick", "outcome", "advance", "propose", "send", "eval", "advanceUntil", "world", "map", "observe", "inspect", "listing", "cast", "pass", "questions", "setProfile", "addPlayer", "setAway", "setPaused", "willAnswer", "body",
  "bodies", "reading", "state", "measures", "digest", "memories", "notes", "ledger", "recall", "trace", "summary", "save", "close",
] as const satisfies (keyof Run)[];

const LINES = z.union([z.string(), z.array(z.string())], "give it text, or a list of lines");

export const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const camelCase = (name: string): string => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

function optionsFrom(table: LuaValue | undefined): object {
  const options = emptyAsRecord(table ?? {}) as object;
  return Object.fromEntries(Object.entries(options).map(([key, value]) => [camelCase(key), value]));
}

/** Rows and summaries reach a scenario with Lua's spelling of their own keys. What a world named is left alone. */
function forLua(value: unknown, depth: number): unknown {
  if (Array.isArray(value)) return value.map((item) => forLua(item, depth));
  if (depth === 0 || !value || typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [snakeCase(key), key === "measures" ? item : forLua(item, depth - 1)]),
  );
}
const OWN_KEYS_DEPTH: Partial<Record<keyof Run, number>> = { memories: 1, ledger: 1, recall: 2, summary: 2 };

function scenarioPorts(host: Host, folder: string): Ports {
  const runs: { run: Run; console?: Console; printed: string[] }[] = [];
  const keep = (run: Run): number => {
    run.on("print", (line) => host.parts.print(line));
    return runs.push({ run, printed: [] }) - 1;
  };
  return {
    found: async (world, options) =>
      keep(
        await host.found(
          parse(z.string('name a world, as in s:found("world.lua")'), world, "found"),
          optionsFrom(options) as RunOptions,
        ),
      ),
    load: async (bytes, options) => {
      const save = typeof bytes === "string" ? new TextEncoder().encode(bytes) : (bytes as Uint8Array);
      return keep(await host.load(save, optionsFrom(options) as LoadOptions));
    },
    async run(id, method, ...args) {
      const [kept, name] = [runs[id as number]!, luaText.parse(method)];
      if (name === "console" || name === "script") {
        const text = [parse(LINES, args[0], `run:${name}`)].flat().join("\n");
        kept.console ??= await Console.open(kept.run, { write: (line) => kept.printed.push(line), patient: true });
        await (name === "console"
          ? kept.console.play(text, "the console")
          : kept.console.play(readText(resolve(folder, text)), text));
        return kept.printed.splice(0).join("\n");
      }
      const member = RUN_MEMBERS.find((each) => snakeCase(each) === name);
      if (!member)
        throw new MoonvaleError(
          `a run has no method "${name}". ${hint(name, [...RUN_MEMBERS.map(snakeCase), "console", "script"])}`,
        );
      const value: unknown = Reflect.get(kept.run, member);
      const given = args.map((arg, i) => (member === "advance" && i === 1 ? emptyAsRecord(arg) : (arg ?? undefined)));
      return forLua(
        typeof value === "function" ? await value.apply(kept.run, given) : value,
        OWN_KEYS_DEPTH[member] ?? 0,
      );
    },
  };
}

async function inScript<T>(file: string, options: ScenarioOptions, use: (script: Script) => Promise<T>): Promise<T> {
  const folder = dirname(file);
  const source = scriptFile(file);
  const host = new Host({ ...options, db: await options.db?.() }, folder);
  const script = new Script(host.parts, source, scenarioPorts(host, folder));
  try {
    await script.run([]);
    return await use(script);
  } finally {
    await Promise.all([script.vm.close(), host.close()]);
  }
}

/** A bare `assert` says nothing of what it asserted, so its line is quoted. */
function withAssertion(error: unknown): never {
  if (error instanceof LuaError && error.file && error.line && error.message.endsWith("assertion failed!")) {
    const line = isFile(error.file) ? readText(error.file).split("\n")[error.line - 1] : undefined;
    if (line) error.message += `\n${line.trim()}`;
  }
  throw error;
}

/**
 * The scenarios that a `*_test.lua` file declares, ready for any test runner.
 * @example for (const { name, run } of await scenariosIn("orchard_test.lua")) test(name, run);
 */
export async function scenariosIn(path: string, options: ScenarioOptions = {}): Promise<Scenario[]> {
  const file = resolve(path);
  if (basename(file) === "world.lua")
    throw new UsageError(`${shown(file)} is a world. Give its folder, or a file named *_test.lua`);
  const names = await inScript(file, options, async ({ vm }) => z.array(luaText).parse(await vm.request("scenarios")));
  if (names.length === 0)
    throw new MoonvaleError(`${shown(file)} declares no scenario. Write one as scenario("name", function(s) … end)`);
  return names.map((name, i) => ({
    name,
    file: shown(file),
    run: () => inScript(file, options, ({ vm }) => vm.request("scenario", i + 1).then(() => {}, withAssertion)),
  }));
}

/** The file itself, or every `*_test.lua` under a folder. */
export function scenarioFiles(path: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new UsageError(`there is no file or folder ${path}`);
  if (!found.isDirectory()) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) =>
      entry.isDirectory() ? !/^(\.|node_modules$)/.test(entry.name) : /_test\.lua$/i.test(entry.name),
    )
    .map(({ name }) => name)
    .sort()
    .flatMap((name) => scenarioFiles(join(path, name)));
}

import { basename, dirname, resolve } from "node:path";
import { z } from "zod";
import { UsageError } from "../errors.js";
import type { LuaValue } from "../protocol/codec.js";
import type { Runtime } from "../runtime/runtime.js";
import { emptyAsRecord, luaRecord, luaText } from "../protocol/shapes.js";
import { type Limits, type Ports, Vm } from "../runtime/vm.js";
import { TapeMismatch } from "../models/call.js";
import { parse, parseArgument } from "../parse.js";
import type { Clock, Timer } from "../clock.js";
import type { Db, SqlValue } from "../store/database/db.js";
import { type Fetch, retryHeaders } from "./fetch.js";
import { fileUnder, readText, shown } from "../files/read.js";

/** What a script's Lua needs of its host. */
export interface ScriptHost {
  runtime: Runtime;
  limits: Limits;
  db: Db;
  clock: Clock;
  timer: Timer;
  fetch: Fetch | undefined;
  ollamaUrl: string;
  /** Added to a live script's calls on that Ollama, once they have left Lua and the tape. */
  ollamaKey?: (() => string | undefined) | undefined;
  /** The embedding program's own, beside those that every script has. */
  ports?: Ports | undefined;
  print(line: string): void;
}

export interface ScriptSource {
  name: string;
  text: string;
  /** Where `require` looks. A script with no folder can require only the core. */
  folder?: string;
}

export function scriptFile(path: string): ScriptSource {
  return { name: basename(path), text: readText(path), folder: dirname(path) };
}

const bytes = z.union([z.string(), z.instanceof(Uint8Array)]);
const isBindable = (value: unknown): boolean => typeof value !== "object" || !value || value instanceof Uint8Array;
// One check for the whole list, since a step's batch has over a hundred values.
const Params = z
  .custom<SqlValue[]>(
    (list) => Array.isArray(list) && list.every(isBindable),
    "params must be a list, and a table cannot be bound",
  )
  .nullish();
const Statements = z.array(z.strictObject({ sql: z.string(), params: Params.transform((params) => params ?? []) }));
const Request = z.strictObject({
  method: z.string().default("GET"),
  url: z.string(),
  headers: luaRecord(z.string()).default({}),
  body: bytes.optional(),
  timeout: z.number().positive().max(86_400).default(60),
});

export const noNetwork = (): UsageError =>
  new UsageError("this script has no network. Give it Ollama with --live, or another server with --allow-net HOST");

/** The ports behind `require("host")`. `stop` ends the script, past any `pcall`. */
function publicPorts(host: ScriptHost, stop: (error: Error) => void): Ports {
  const db = async (): Promise<Pick<Db, "exec" | "batch">> => (await host.db.forScripts?.()) ?? host.db;
  return {
    "db.exec": async (sql, params) =>
      (await db()).exec(parse(z.string(), sql, "db:exec"), parse(Params, params, "db:exec") ?? []),
    "db.batch": async (statements) => {
      await (await db()).batch(parse(Statements, statements, "db:batch"));
    },
    clock: () => host.clock(),
    now: () => host.timer.nowMs() / 1000,
    sleep: (seconds) => host.timer.sleep(1000 * parse(z.number().min(0).max(86_400), seconds, "sleep")),
    async fetch(request) {
      try {
        if (!host.fetch) throw noNetwork();
        const response = await host.fetch(parseArgument(Request, emptyAsRecord(request), "the request"));
        return { status: response.status, headers: retryHeaders(response), body: response.body };
      } catch (error) {
        if (error instanceof TapeMismatch) stop(error);
        // core/ports/http.lua knows by these words that another try is no use.
        throw error instanceof UsageError ? new UsageError(`fetch refused: ${error.message}`) : error;
      }
    },
    ...host.ports,
  };
}

/** A script in a Lua of its own. `ports` are for the core's use, and are not in `require("host")`. */
export class Script {
  readonly vm: Vm;
  readonly #public: string[];
  readonly #values: object;
  #stopped: Error | undefined;

  constructor(
    host: ScriptHost,
    readonly source: ScriptSource,
    ports: Ports = {},
  ) {
    const { folder, name } = source;
    const pathOf = (file: string): string => (folder === undefined ? file : shown(resolve(folder, file)));
    const own: Ports = {
      print: (line) => host.print(luaText.parse(line)),
      epoch: async () => Date.parse(await host.clock()) / 1000,
      module(file) {
        const path = folder === undefined ? undefined : fileUnder(folder, luaText.parse(file));
        return path && readText(path);
      },
    };
    const shared = publicPorts(host, (error) => {
      this.#stopped = error;
      void this.vm.close();
    });
    const taken = Object.keys(host.ports ?? {}).find((port) => port in own);
    if (taken) throw new UsageError(`a port cannot be named "${taken}". Choose another name`);
    this.#values = { ollama_url: host.ollamaUrl };
    this.#public = Object.keys(shared);
    this.vm = new Vm({
      ...host,
      serves: "script",
      ports: { ...shared, ...own, ...ports },
      pathOf,
      doing: () => `in ${pathOf(name)}`,
    });
  }

  /** A result that is not plain data is an error if it is `wanted`, and is otherwise dropped. */
  async run(args: unknown[], wanted = this.source.folder === undefined): Promise<LuaValue> {
    const { name, text } = this.source;
    const result = this.vm.request("run", {
      name,
      source: text,
      ports: this.#public,
      values: this.#values,
      arguments: args,
      count: args.length,
      wanted,
    });
    return result.catch((error: unknown) => Promise.reject(this.#stopped ?? error));
  }
}

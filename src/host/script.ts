import { basename, dirname, resolve } from "node:path";
import { z } from "zod";
import { MoonvaleError } from "../errors.js";
import type { LuaValue } from "../lua/codec.js";
import type { Runtime } from "../lua/runtime.js";
import { emptyAsRecord, luaRecord, luaText } from "../lua/shapes.js";
import { type Limits, type Ports, Vm } from "../lua/vm.js";
import { parse } from "../parse.js";
import type { Clock, Timer } from "../ports/clock.js";
import type { Db } from "../ports/db.js";
import type { Fetch } from "../ports/fetch.js";
import { fileUnder, readText, shown } from "./files.js";

/** What a script's Lua needs of its host. */
export interface ScriptHost {
  runtime: Runtime;
  limits: Limits;
  db: Db;
  clock: Clock;
  timer: Timer;
  fetch: Fetch | undefined;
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
const Params = z
  .array(
    z.union(
      [z.null(), z.boolean(), z.custom<number>((x) => typeof x === "number"), z.bigint(), bytes],
      "a table cannot be bound",
    ),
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

/** The ports behind `require("host")`. */
function publicPorts(host: ScriptHost): Ports {
  return {
    "db.exec": (sql, params) => host.db.exec(parse(z.string(), sql, "db:exec"), parse(Params, params, "db:exec") ?? []),
    "db.batch": async (statements) => void (await host.db.batch(parse(Statements, statements, "db:batch"))),
    clock: () => host.clock(),
    now: () => host.timer.nowMs() / 1000,
    sleep: (seconds) => host.timer.sleep(1000 * parse(z.number().min(0).max(86_400), seconds, "sleep")),
    async fetch(request) {
      if (!host.fetch)
        throw new MoonvaleError(
          "this script has no network. Give it some with --allow-net HOST, or give the host a fetch port",
        );
      const { status, body } = await host.fetch(parse(Request, emptyAsRecord(request), "fetch"));
      return { status, body };
    },
  };
}

/** A script in a Lua of its own. `ports` are for the core's use, and are not in `require("host")`. */
export class Script {
  readonly vm: Vm;
  readonly #public: string[];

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
    const shared = publicPorts(host);
    this.#public = Object.keys(shared);
    this.vm = new Vm({ ...host, ports: { ...shared, ...own, ...ports }, pathOf, doing: () => `in ${pathOf(name)}` });
  }

  run(args: unknown[]): Promise<LuaValue> {
    const { name, text, folder } = this.source;
    // A file may end by returning its module, which is no value to send back.
    const wanted = folder === undefined;
    return this.vm.request("run", {
      name,
      source: text,
      ports: this.#public,
      arguments: args,
      count: args.length,
      wanted,
    });
  }
}

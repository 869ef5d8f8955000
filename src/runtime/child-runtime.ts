// The Luas that are programs on the user's machine.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { MoonvaleError, messageOf } from "../errors.js";
import { PACKAGE_ROOT } from "../package-root.js";
import { Child, type Launch } from "./child.js";
import type { Runtime } from "./runtime.js";
import { WorkerPool } from "./worker-pool.js";

const HOST_FOLDER = join(PACKAGE_ROOT, "core", "host");

interface Program {
  /** What it is called on one system or another. */
  commands: string[];
  /** Arguments that make it print `mark`, if it is the right program. */
  probe: string[];
  mark: string;
  install: string;
  launch(command: string, memoryBytes: number): Launch;
}

const plainLua = (commands: string[], mark: string, install: string): Program => ({
  commands,
  probe: ["-v"],
  mark,
  install,
  launch: (command, dataBytes) => ({ command: [command, join(HOST_FOLDER, "stdio.lua")], dataBytes }),
});

const PROGRAMS = {
  "lua5.4": plainLua(["lua5.4", "lua54", "lua"], "Lua 5.4", "apt install lua5.4"),
  "lua5.5": plainLua(["lua5.5", "lua55", "lua"], "Lua 5.5", "conda install -c conda-forge lua=5.5"),
  luajit: plainLua(["luajit"], "LuaJIT 2.1", "apt install luajit"),
  luerl: {
    commands: ["erl"],
    probe: ["-noinput", "-eval", "io:write(code:ensure_loaded(luerl)), halt()."],
    mark: "{module,luerl}",
    install: "apt install erlang-luerl",
    launch: (_, memoryBytes) => ({
      command: ["escript", join(HOST_FOLDER, "luerl", "main.escript"), String(Math.ceil(memoryBytes))],
      renews: true,
    }),
  },
} satisfies Record<string, Program>;

export class ChildRuntime implements Runtime {
  readonly #program: Program;
  readonly start = new WorkerPool((memoryBytes) => this.#open(memoryBytes)).start;
  #command: string | undefined;

  constructor(readonly name: keyof typeof PROGRAMS) {
    this.#program = PROGRAMS[name];
  }

  whyMissing(): string | undefined {
    if (process.platform === "win32") return `${this.name} needs a POSIX system. On Windows, run Moonvale under WSL`;
    const { commands, probe, mark, install } = this.#program;
    this.#command ??= commands.find((each) => spawnSync(each, probe, { encoding: "utf8" }).stdout?.includes(mark));
    return this.#command ? undefined : `${this.name} is not installed, or is not on PATH. Install it with: ${install}`;
  }

  async #open(memoryBytes: number): Promise<Child> {
    const missing = this.whyMissing();
    if (missing) throw new MoonvaleError(missing);
    const child = new Child(this.#program.launch(this.#command!, memoryBytes));
    try {
      await child.booted();
      return child;
    } catch (error) {
      await child.kill();
      throw new MoonvaleError(`${this.name} did not start: ${messageOf(error) || "it ran out of memory"}`);
    }
  }
}

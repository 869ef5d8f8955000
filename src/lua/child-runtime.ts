// The Luas that are programs on the user's machine.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { MoonvaleError, messageOf } from "../errors.js";
import { PACKAGE_ROOT } from "../package-root.js";
import { Child, type Launch } from "./child.js";
import { frame } from "./frames.js";
import type { LuaState, Runtime, StateOptions } from "./runtime.js";

const HOST_FOLDER = join(PACKAGE_ROOT, "core", "host");
const MOST_SPARES = 4;

interface Program {
  /** What it is called on one system or another. */
  commands: string[];
  /** Arguments that make it print `mark`, if it is the right program. */
  probe: string[];
  mark: string;
  install: string;
  launch(command: string, memoryBytes: number): Launch;
  /** Whether a process that has served one state is kept for the next, because starting one is slow. */
  isReused?: boolean;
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
    }),
    isReused: true,
  },
} satisfies Record<string, Program>;

export class ChildRuntime implements Runtime {
  readonly #program: Program;
  readonly #spares: { child: Child; memoryBytes: number }[] = [];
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

  async start({ memoryBytes, onCall }: StateOptions): Promise<LuaState> {
    const child = await this.#ready(memoryBytes);
    child.onCall = onCall;
    let ended: Promise<void> | undefined;
    return {
      exchange: (message) => child.answerTo(frame("m", message)),
      kill: () => (ended ??= this.#retire(child, memoryBytes)),
    };
  }

  async #ready(memoryBytes: number): Promise<Child> {
    const missing = this.whyMissing();
    if (missing) throw new MoonvaleError(missing);
    const index = this.#spares.findIndex((spare) => spare.memoryBytes === memoryBytes && spare.child.isIdle);
    const spare = index < 0 ? undefined : this.#spares.splice(index, 1)[0]!.child;
    const child = spare ?? new Child(this.#program.launch(this.#command!, memoryBytes));
    try {
      await child.answerTo(spare && frame("n"));
      return child;
    } catch (error) {
      await child.kill();
      if (spare) return this.#ready(memoryBytes);
      throw new MoonvaleError(`${this.name} did not start: ${messageOf(error) || "it ran out of memory"}`);
    }
  }

  async #retire(child: Child, memoryBytes: number): Promise<void> {
    child.onCall = undefined;
    if (!this.#program.isReused || !child.isIdle) return child.kill();
    if (this.#spares.push({ child, memoryBytes }) > MOST_SPARES) await this.#spares.shift()!.child.kill();
  }
}

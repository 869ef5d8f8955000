// The Luas that are programs on the user's machine.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import type { Socket } from "node:net";
import { join } from "node:path";
import { messageOf, MoonvaleError } from "../errors.js";
import { PACKAGE_ROOT } from "../package-root.js";
import { AwaitedAnswer, OutOfMemory, type Runtime, type StateOptions } from "./runtime.js";
import { readCore } from "./core-files.js";
import { frame, onFrames } from "./frames.js";
import { processorMsOfProcess } from "./processor-time.js";
import { type LuaWorker, WorkerPool } from "./worker-pool.js";

// A Lua in an endless loop would never notice that its host had been killed. So a shell starts it and then waits
// on a pipe from the host, which closes however the host ends. Lua's own input is descriptor 3, and the shell
// tells Lua's process id on 4.
const SUPERVISOR = `
  [ -z "$1" ] || ulimit -d "$1" 2>/dev/null; shift
  "$@" <&3 3<&- 4>&- &
  echo $! >&4
  exec >&- 2>&- 3<&- 4>&-
  read -r _; kill -9 $!; wait`;

const MOST_COMPLAINT = 600;

interface Launch {
  command: string[];
  /** What the system is to allow it. Left out for a program that keeps its own limit. */
  dataBytes?: number;
  /** Whether it can start afresh. */
  renews?: boolean;
}

/** A Lua in a process of its own, which speaks in frames. */
class Child implements LuaWorker {
  onCall: StateOptions["onCall"] | undefined;
  readonly #shell: ChildProcess;
  readonly #pipes: [lifeline: Socket, output: Socket, errors: Socket, input: Socket];
  #pid: number | undefined;
  readonly #closed: Promise<unknown>;
  readonly #awaited = new AwaitedAnswer();
  readonly renew: LuaWorker["renew"];

  constructor({ command, dataBytes, renews }: Launch) {
    this.renew = renews ? () => this.#answerTo(frame("n")) : undefined;
    const dataKb = dataBytes === undefined ? "" : String(Math.ceil(dataBytes / 1024));
    const { PATH, ERL_LIBS } = process.env;
    this.#shell = spawn("/bin/sh", ["-c", SUPERVISOR, "moonvale-lua", dataKb, ...command], {
      stdio: ["pipe", "pipe", "pipe", "pipe", "pipe"],
      env: { PATH, ERL_LIBS, ERL_CRASH_DUMP_SECONDS: "0" },
      // Out of the terminal's process group, so that after Ctrl-C the host can still close its run.
      detached: true,
    });
    this.#pipes = this.#shell.stdio.slice(0, 4) as [Socket, Socket, Socket, Socket];
    this.#shell.stdio[4]!.on("data", (digits: Buffer) => (this.#pid = Number(digits.toString())));
    this.#closed = new Promise((resolve) => this.#shell.on("close", resolve).on("error", resolve));
    this.#shell.on("error", (error) => this.#awaited.fail(error));
    for (const pipe of this.#pipes) pipe.on("error", () => {});

    const [lifeline, output, errors, input] = this.#pipes;
    let complaint = "";
    errors.setEncoding("utf8").on("data", (text: string) => (complaint = (complaint + text).slice(0, MOST_COMPLAINT)));
    onFrames(output, (kind, bytes) => this.#hear(kind, bytes));
    output.on("end", () => lifeline.destroy());
    input.resume();
    void this.#closed.then(() => {
      // At the limit, LuaJIT may fail instead to make a page of its machine code writable.
      const isFull = /not enough memory|runtime code generation failed/.test(complaint);
      this.#awaited.fail(isFull ? new OutOfMemory() : new Error(complaint.trim() || "its process ended"));
    });
  }

  get isIdle(): boolean {
    return this.#awaited.isIdle;
  }

  async booted(): Promise<void> {
    await this.#answerTo();
  }

  exchange(message: Uint8Array): Promise<Uint8Array> {
    return this.#answerTo(frame("m", message));
  }

  processorMs(): Promise<number> {
    return processorMsOfProcess(this.#pid!);
  }

  async kill(): Promise<void> {
    this.#holdHost(true);
    this.#pipes[0].destroy();
    await this.#closed;
  }

  #hear(kind: string, bytes: Buffer): void {
    if (kind === "c") void this.onCall?.(bytes).then((reply) => this.#send(frame("m", reply)));
    else if (kind === "o") this.#awaited.fail(new OutOfMemory());
    else if (kind === "r") {
      const source = readCore(bytes.toString());
      this.#send(frame(source ? "m" : "x", source));
    } else {
      if (!this.#pipes[0].destroyed) this.#holdHost(false);
      this.#awaited.arrive(bytes);
    }
  }

  #send(framed: Buffer): void {
    this.#pipes[3].write(framed);
  }

  #answerTo(framed?: Buffer): Promise<Uint8Array> {
    return this.#awaited.next(() => {
      this.#holdHost(true);
      if (framed) this.#send(framed);
    });
  }

  /** An idle Lua does not keep the host's process alive. */
  #holdHost(hold: boolean): void {
    for (const handle of [this.#shell, this.#pipes[1]]) handle[hold ? "ref" : "unref"]();
    if (!hold) for (const pipe of this.#pipes) pipe.unref();
  }
}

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

import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { AwaitedAnswer } from "./awaited.js";
import { readCore } from "./core-files.js";
import { frame, onFrames } from "./frames.js";
import { processorMsOfProcess } from "./processor-time.js";
import { OutOfMemory, type StateOptions } from "./runtime.js";
import type { LuaWorker } from "./worker-pool.js";

// A Lua in an endless loop would never notice that its host had been killed. So a shell starts it and then waits
// on a pipe from the host, which closes however the host ends. Lua's own input is descriptor 3, and the shell
// tells Lua's process id on 4.
const KEEPER = `
  [ -z "$1" ] || ulimit -d "$1" 2>/dev/null; shift
  "$@" <&3 3<&- 4>&- &
  echo $! >&4
  exec >&- 2>&- 3<&- 4>&-
  read -r _; kill -9 $!; wait`;

const MOST_COMPLAINT = 600;

export interface Launch {
  command: string[];
  /** What the system is to allow it. Left out for a program that keeps its own limit. */
  dataBytes?: number;
  /** Whether it can start afresh. */
  renews?: boolean;
}

/** A Lua in a process of its own, which speaks in frames. */
export class Child implements LuaWorker {
  onCall: StateOptions["onCall"] | undefined;
  readonly #autosave: ChildProcess;
  readonly #pipes: [lifeline: Socket, output: Socket, errors: Socket, input: Socket];
  #pid: number | undefined;
  readonly #closed: Promise<unknown>;
  readonly #awaited = new AwaitedAnswer();
  readonly renew: LuaWorker["renew"];

  constructor({ command, dataBytes, renews }: Launch) {
    this.renew = renews ? () => this.#answerTo(frame("n")) : undefined;
    const dataKb = dataBytes === undefined ? "" : String(Math.ceil(dataBytes / 1024));
    const { PATH, ERL_LIBS } = process.env;
    this.#autosave = spawn("/bin/sh", ["-c", KEEPER, "moonvale-autosave", dataKb, ...command], {
      stdio: ["pipe", "pipe", "pipe", "pipe", "pipe"],
      env: { PATH, ERL_LIBS, ERL_CRASH_DUMP_SECONDS: "0" },
      // Out of the terminal's process group, so that after Ctrl-C the host can still close its run.
      detached: true,
    });
    this.#pipes = this.#autosave.stdio.slice(0, 4) as [Socket, Socket, Socket, Socket];
    this.#autosave.stdio[4]!.on("data", (digits: Buffer) => (this.#pid = Number(digits.toString())));
    this.#closed = new Promise((resolve) => this.#autosave.on("close", resolve).on("error", resolve));
    this.#autosave.on("error", (error) => this.#awaited.fail(error));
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
    for (const handle of [this.#autosave, this.#pipes[1]]) handle[hold ? "ref" : "unref"]();
    if (!hold) for (const pipe of this.#pipes) pipe.unref();
  }
}

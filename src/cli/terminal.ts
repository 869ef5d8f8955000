import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { clearScreenDown, type Completer, createInterface, cursorTo, type Interface, moveCursor } from "node:readline";
import { createPrivateFolder, OWNER_ONLY } from "../files/private.js";

const HISTORY_LINES = 500;

/** A prompt that stays at the foot of the screen, with what is being typed intact, while lines arrive above it. */
export class Terminal {
  readonly lines: Interface;
  #draft: string | undefined;
  #closed = false;

  constructor(completer: Completer, historyFile: string | undefined) {
    const history =
      historyFile && existsSync(historyFile) ? readFileSync(historyFile, "utf8").split("\n").filter(Boolean) : [];
    this.lines = createInterface({
      input: process.stdin,
      output: process.stdout,
      completer,
      history: history.slice(-HISTORY_LINES).reverse(),
      historySize: HISTORY_LINES,
    });
    this.lines.on("close", () => (this.#closed = true));
    this.lines.on("line", (line) => {
      // The draft has scrolled up with the line, and can no longer be redrawn in place.
      this.#draft = undefined;
      this.lines.prompt();
      if (!historyFile || !line.trim()) return;
      createPrivateFolder(dirname(historyFile));
      appendFileSync(historyFile, `${line}\n`, { mode: OWNER_ONLY });
    });
    this.lines.prompt();
  }

  write(line: string): void {
    this.#redraw(`${line}\n`, this.#draft);
  }

  /** Shows one unfinished line just above the prompt. Only its end is kept, so that it never wraps. */
  draft(text?: string): void {
    const room = Math.floor(process.stdout.columns / (/[^ -~]/.test(text ?? "") ? 2 : 1)) - 2;
    if (text !== this.#draft) this.#redraw("", text && text.length > room ? `…${text.slice(1 - room)}` : text);
  }

  #redraw(above: string, draft: string | undefined): void {
    const { stdout } = process;
    const { rows } = this.#closed ? { rows: 0 } : this.lines.getCursorPos();
    moveCursor(stdout, 0, -rows - (this.#draft === undefined ? 0 : 1));
    cursorTo(stdout, 0);
    clearScreenDown(stdout);
    this.#draft = draft;
    // Readline climbs back over the rows of a wrapped line before it draws, so they are put back for it.
    stdout.write(above + (draft === undefined ? "" : `${draft}\n`) + "\n".repeat(rows));
    if (!this.#closed) this.lines.prompt(true);
  }
}

// Notices when a world's files are saved, and finds the lines that an error speaks of.
import { type FSWatcher, watch } from "node:fs";
import { dirname, join } from "node:path";
import { LuaError, messageOf, readText } from "../index.js";
import { Queue } from "../queue.js";

/** An editor may save in several moves, and several files at once. */
const SETTLE_MS = 120;
const LINES_AROUND = 2;
const LONGEST_LINE = 400;

export interface Trouble {
  message: string;
  line?: number | undefined;
  excerpt: { line: number; text: string }[];
}

export function troubleOf(error: unknown): Trouble {
  const fault = [error, (error as Error | undefined)?.cause].find((each) => each instanceof LuaError);
  const [message, { file, line } = {}] = [messageOf(error), fault];
  if (file === undefined || line === undefined) return { message, excerpt: [] };
  try {
    const lines = readText(file)
      .trimEnd()
      .split(/\r\n?|\n/);
    const excerpt = lines.map((text, i) => ({ line: i + 1, text: text.slice(0, LONGEST_LINE) }));
    return { message, line, excerpt: excerpt.slice(Math.max(0, line - 1 - LINES_AROUND), line + LINES_AROUND) };
  } catch {
    return { message, line, excerpt: [] };
  }
}

type Sources = Promise<{ files: string[] }>;

/** Watches folders rather than files, since many editors save by putting a new file in the old one's place. */
export class Edits {
  readonly #watchers = new Map<string, FSWatcher>();
  #files = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #isSound = true;
  #isClosed = false;
  readonly #queue = new Queue();

  /** `reload` says whether the files were sound. */
  constructor(
    sources: Sources,
    readonly reload: () => Promise<boolean>,
  ) {
    this.follow(sources);
  }

  follow(sources: Sources): void {
    const watchAll = ({ files }: Awaited<Sources>): void => {
      this.#files = new Set(files);
      for (const folder of new Set(files.map((file) => dirname(file)))) {
        if (this.#isClosed || this.#watchers.has(folder)) continue;
        const watcher = watch(folder, { persistent: false }, (_, name) => this.#changed(join(folder, name ?? "")));
        this.#watchers.set(
          folder,
          watcher.on("error", () => {}),
        );
      }
    };
    // A stored run's folder may be gone, and then there is nothing to save.
    sources.then(watchAll).catch(() => {});
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    for (const watcher of this.#watchers.values()) watcher.close();
  }

  #changed(path: string): void {
    // The mistake may lie in a file that the run has never read.
    if (!this.#files.has(path) && (this.#isSound || !/\.(lua|json|tmj|tsj|ya?ml)$/i.test(path))) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      void this.#queue.run(async () => (this.#isSound = this.#isClosed || (await this.reload())));
    }, SETTLE_MS).unref();
  }
}

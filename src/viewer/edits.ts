// Notices when a world's files are saved, and finds the lines that an error speaks of.
import { type FSWatcher, readdirSync, statSync, watch } from "node:fs";
import { basename, dirname, join } from "node:path";
import { LuaError, messageOf, readText } from "../index.js";
import { Queue } from "../queue.js";

/** An editor may save in several moves, and several files at once. */
const SETTLE_MS = 120;
const LINES_AROUND = 2;
const LONGEST_LINE = 400;
/** A world's file may lie in a home folder, with thousands of others below it. */
const MOST_FOLDERS = 200;
const WORLD_FILE = /\.(lua|json|tm[jx]|ts[jx]|ya?ml)$/i;
const FOREIGN_FOLDER = /^\.|^node_modules$/;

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

type Sources = Promise<{ entry: string; files: string[] }>;

/** What `read` gives, or nothing if its path has gone or is closed to us. */
function ifThere<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const mayHoldSources = (path: string): boolean =>
  !FOREIGN_FOLDER.test(basename(path)) && ifThere(() => statSync(path).isDirectory()) === true;

/** A folder and those below it, nearest first. */
function treeOf(root: string): string[] {
  const folders = [root];
  for (const folder of folders) {
    for (const entry of ifThere(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const path = join(folder, entry.name);
      if (folders.length === MOST_FOLDERS) return folders;
      if (!entry.isFile() && mayHoldSources(path)) folders.push(path);
    }
  }
  return folders;
}

/** Watches folders rather than files, since many editors save by putting a new file in the old one's place. */
export class Edits {
  #watchers: FSWatcher[] = [];
  #root: string | undefined;
  #files = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  /** Until the files are known to be sound, the mistake may lie in one that the run has never read, in any folder. */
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
    const take = ({ entry, files }: Awaited<Sources>): void => {
      this.#root = dirname(entry);
      this.#files = new Set(files);
      this.#watchAfresh();
    };
    // A run that has been removed has no sources, and then there is nothing to save.
    sources.then(take).catch(() => {});
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    for (const watcher of this.#watchers) watcher.close();
  }

  /** No watcher is kept, since one goes deaf when its folder is replaced. The old close last, to leave no gap. */
  #watchAfresh(): void {
    if (this.#isClosed) return;
    const old = this.#watchers;
    const folders = [...this.#files].map((file) => dirname(file));
    if (!this.#isSound) folders.push(...treeOf(this.#root!));
    this.#watchers = [...new Set(folders)].flatMap((folder) => {
      const heard = (_: unknown, name: string | null): void => this.#changed(join(folder, name ?? ""));
      return ifThere(() => watch(folder, { persistent: false }, heard).on("error", () => {})) ?? [];
    });
    for (const watcher of old) watcher.close();
  }

  #changed(path: string): void {
    if (!this.#files.has(path) && (this.#isSound || !(WORLD_FILE.test(path) || mayHoldSources(path)))) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#queue.run(() => this.#takeUp()), SETTLE_MS).unref();
  }

  async #takeUp(): Promise<void> {
    if (this.#isClosed) return;
    // The whole tree is watched first, or a file that came while the world was being read would be missed.
    this.#isSound = false;
    this.#watchAfresh();
    this.#isSound = await this.reload();
    if (this.#isSound) this.#watchAfresh();
  }
}

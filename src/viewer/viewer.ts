import type { Host, Run } from "../index.js";
import { behindCurtain } from "./curtain.js";
import { methodsOver } from "./methods.js";
import { type Server, serve } from "./server.js";
import { OpenRuns } from "./open-runs.js";
import type { Watch, WatchOptions } from "./watch.js";

export interface ViewerOptions {
  /** 0 takes any free port. By default 4747 or, if that is taken, any. */
  port?: number | undefined;
}

/** Serves the page for one host: its stored runs, and the runs that it is told to watch. */
export class Viewer {
  readonly #openRuns: OpenRuns;
  readonly #server: Server;

  /** @internal Viewers come from `openViewer`. */
  constructor(openRuns: OpenRuns, server: Server) {
    [this.#openRuns, this.#server] = [openRuns, server];
  }

  /**
   * The page opens on the run that was last watched or shown, or else on the list of runs. The address carries the
   * user's token, so whoever has it can read and start runs.
   */
  get url(): string {
    return this.#server.url;
  }

  /**
   * Shows a run as it goes. The page can pause and steer it only while it advances through the watch.
   * @example await viewer.watch(await host.found("village")).play();
   */
  watch(run: Run, options: WatchOptions = {}): Watch {
    return this.#openRuns.watch(run, options);
  }

  /** Has the page open on a stored run: its id, the start of its id, or "last". */
  async show(run: string): Promise<void> {
    const { run: id } = await this.#openRuns.host.storedRun(run);
    this.#openRuns.featured = id;
    // Looking starts the run's survey, while the browser is still being opened. The page says what is wrong.
    await this.#openRuns.look({ run: id }, () => {}).catch(() => {});
  }

  /** Stops serving, and closes the runs that were started from the page. The host and its other runs stay open. */
  async close(): Promise<void> {
    await Promise.all([this.#server.close(), this.#openRuns.close()]);
  }
}

/**
 * Serves the viewer on this machine's loopback address.
 * @example console.log((await openViewer(host, { port: 0 })).url);
 */
export async function openViewer(host: Host, { port }: ViewerOptions = {}): Promise<Viewer> {
  const openRuns = new OpenRuns(host);
  return new Viewer(openRuns, await serve(behindCurtain(methodsOver(openRuns), openRuns), port));
}

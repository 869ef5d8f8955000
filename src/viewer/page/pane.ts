// One run in a viewport. It asks for a frame only when it has taken in the last, so a slow page just sees fewer.
import { batch, signal } from "@preact/signals";
import type { At, Frame, Picture, Setting } from "./protocol.js";
import { bodyColour } from "./colours.js";
import { call, LinkLost, messageOf } from "./link.js";

const [LIVE_MS, PAUSED_MS, STORED_MS, PANEL_MS] = [35, 120, 1500, 300];
const REST_PER_COST = 10;

/** What a panel wants to know. It is asked at the frame's tick, so that a stored run is sought once for both. */
export interface Query {
  /** An answer that `isPartial` is asked for again. */
  ask(at: At): Promise<unknown>;
  askedAt?: string | undefined;
  dueMs?: number;
}

const nextPaint = (): Promise<number> => new Promise((resolve) => requestAnimationFrame(resolve));

export class Pane {
  readonly frame = signal<Frame>();
  readonly setting = signal<Setting>();
  readonly picture = signal<Picture>();
  readonly error = signal<string>();
  /** What a panel has the map draw between bodies, such as who told whom. */
  readonly arrows = signal<{ from: number; to: number; label: string; isFaint: boolean }[]>([]);
  readonly queries = new Set<Query>();
  #isOpen = true;
  #dueMs = 0;

  /** `wanted` gives the tick to show, or nothing for the present. */
  constructor(
    readonly run: string,
    wanted: () => number | undefined,
  ) {
    void this.#follow(wanted);
  }

  close(): void {
    this.#isOpen = false;
  }

  /** Asks again at once, as after something was done to the run. */
  readonly refresh = (): void => void (this.#dueMs = 0);

  colourOf(body: number, kindName?: string, name?: string): string {
    const setting = this.setting.value!;
    if (kindName !== undefined)
      return bodyColour(setting, setting.world.kinds.indexOf(kindName), body, name !== `${kindName} ${body}`);
    const { ids = [], counts = [] } = this.picture.peek()?.scene.bodies ?? {};
    let index = ids.indexOf(body);
    return bodyColour(
      setting,
      counts.findIndex((count) => (index -= count) < 0),
      body,
      true,
    );
  }

  async #follow(wanted: () => number | undefined): Promise<void> {
    // A hidden tab is not painted, and so asks for nothing.
    for (let asked: number | undefined; this.#isOpen; await nextPaint()) {
      const tick = wanted();
      try {
        if (tick !== asked || performance.now() >= this.#dueMs) await this.#takeFrame((asked = tick));
        if (this.frame.peek() && !this.error.peek()) await this.#answerQueries();
      } catch (error) {
        this.#dueMs = performance.now() + (error instanceof LinkLost ? PAUSED_MS : STORED_MS);
        if (!(error instanceof LinkLost)) this.error.value = messageOf(error);
      }
    }
  }

  async #takeFrame(tick: number | undefined): Promise<void> {
    const known = { setting: this.setting.peek()?.key, picture: this.picture.peek()?.stamp };
    const frame = await call("frame", { run: this.run, tick, ...known });
    const isMoving = frame.isPresent && !frame.live?.isPaused;
    this.#dueMs = performance.now() + (isMoving ? LIVE_MS : frame.live ? PAUSED_MS : STORED_MS);
    batch(() => {
      [this.frame.value, this.error.value] = [frame, undefined];
      if (frame.setting) this.setting.value = frame.setting;
      if (frame.picture) this.picture.value = frame.picture;
    });
  }

  async #answerQueries(): Promise<void> {
    const { tick, isPresent, curtain } = this.frame.peek()!;
    const moment = `${tick} ${curtain}`;
    for (const query of this.queries) {
      const startedMs = performance.now();
      if (startedMs < (query.dueMs ?? 0) || (!isPresent && query.askedAt === moment)) continue;
      const answer = (await query.ask({ run: this.run, tick: isPresent ? undefined : tick })) as
        { isPartial?: boolean } | undefined;
      const costMs = performance.now() - startedMs;
      query.askedAt = isPresent || answer?.isPartial ? undefined : moment;
      query.dueMs = startedMs + Math.max(PANEL_MS, Math.min(STORED_MS, REST_PER_COST * costMs));
    }
  }
}

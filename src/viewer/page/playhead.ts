// Time, as the page steers it. At the present of a live run that is the run's own pace; in the past it is a replay.
import { signal } from "@preact/signals";
import { order } from "./link.js";
import { Pane } from "./pane.js";
import { amend, change, route, wholeOf } from "./route.js";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 16, 64, 0];
/** What flat out means in a replay, which is paced by the page. */
const FASTEST = 500;
const LONGEST_STRIDE_MS = 250;

export class Playhead {
  readonly pane: Pane;
  readonly #isReplaying = signal(false);
  readonly #replaySpeed = signal(1);
  readonly #endOf = signal<number>();
  #owedTicks = 0;
  #movedMs = 0;

  constructor(readonly run: string) {
    this.pane = new Pane(run, () => this.#wanted());
  }

  /** The tick that has been asked for, which the picture may have yet to reach. */
  get tick(): number {
    const { tick = 0, last = 0 } = this.pane.frame.value ?? {};
    return Math.min(last, wholeOf(route.value.tick) ?? tick);
  }

  /** Set while the clock is to read as the end of a tick, which is the start of the next. */
  get endOf(): number | undefined {
    return this.#endOf.value === this.tick - 1 ? this.#endOf.value : undefined;
  }

  get #live() {
    return route.value.tick === undefined ? this.pane.frame.value?.live : undefined;
  }

  /** Whether another program sets the pace of what is shown. */
  get isDriven(): boolean {
    return this.#live?.isSteered === false;
  }

  get isPlaying(): boolean {
    return this.#live ? !this.#live.isPaused : this.#isReplaying.value;
  }

  get speed(): number {
    return this.#live?.speed ?? this.#replaySpeed.value;
  }

  setSpeed(speed: number): void {
    if (this.#live) void order("speed", { run: this.run, speed }).then(this.pane.refresh);
    else this.#replaySpeed.value = speed;
  }

  toggle(): void {
    if (this.#live) return void order("pause", { run: this.run, isPaused: this.isPlaying }).then(this.pane.refresh);
    const { first = 0, last = 0 } = this.pane.frame.peek() ?? {};
    if (!this.isPlaying && this.tick >= last) this.seek(first);
    [this.#isReplaying.value, this.#movedMs] = [!this.isPlaying, performance.now()];
  }

  replayFrom(tick: number): void {
    this.seek(tick);
    [this.#isReplaying.value, this.#movedMs] = [true, performance.now()];
  }

  step(ticks: number): void {
    this.#isReplaying.value = false;
    if (this.#live && ticks === 1) void order("step", { run: this.run }).then(this.pane.refresh);
    else this.seek(this.tick + ticks);
  }

  /** Goes to where what happened in a tick can be seen. Back returns from there. */
  seekEndOf(tick: number): void {
    this.seek(tick + 1, change);
    this.#endOf.value = tick;
  }

  /** The last tick, or any past it, is the present. */
  seek(tick: number, move = amend): void {
    const { first = 0, last = 0 } = this.pane.frame.peek() ?? {};
    this.#endOf.value = undefined;
    if (tick >= last) this.#isReplaying.value = false;
    move({ tick: tick >= last ? undefined : String(Math.max(first, Math.round(tick))) });
  }

  #wanted(): number | undefined {
    if (this.#isReplaying.peek()) {
      const [nowMs, hz] = [performance.now(), this.pane.setting.peek()?.world.hz ?? 0];
      const seconds = Math.min(LONGEST_STRIDE_MS, nowMs - this.#movedMs) / 1000;
      this.#owedTicks += seconds * hz * (this.#replaySpeed.peek() || FASTEST);
      this.#movedMs = nowMs;
      if (this.#owedTicks >= 1) this.seek(this.tick + Math.floor(this.#owedTicks));
      this.#owedTicks %= 1;
    }
    return wholeOf(route.peek().tick);
  }
}

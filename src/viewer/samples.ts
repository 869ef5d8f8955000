// What a run's charts are drawn from. Much can happen before its first sample, and a short run is over by then, so
// those ticks are read from a replay. The run itself pays nothing, and its log stays as it is.
import { type Curve, type Host, MoonvaleError, type Review } from "../index.js";

const EARLY_TICKS = 100;
/** A large world is read at fewer ticks, to take about this long. */
const BUDGET_MS = 1500;
const MOST_RUNS = 16;

type Curves = Record<string, Curve>;
type Readings = [tick: number, values: Record<string, number>][];

interface Opening {
  readings: Readings;
  /** The first tick that has yet to be read. */
  next: number;
  isWhole: boolean;
}

async function readingsOf(review: Review, from: number, to: number): Promise<Readings> {
  const readings: Readings = [];
  for (let [tick, stride] = [from, 1]; tick <= to; tick += stride) {
    let costMs = 0;
    try {
      const values = await review.at(tick, async (onlooker) => {
        const startedMs = performance.now();
        return onlooker.measures().finally(() => (costMs = performance.now() - startedMs));
      });
      readings.push([tick, values]);
      stride = Math.max(1, Math.floor((costMs * EARLY_TICKS) / BUDGET_MS));
    } catch (error) {
      // A measure may have no value so early, such as a mean of nothing.
      if (!(error instanceof MoonvaleError)) throw error;
      stride *= 2;
    }
  }
  return readings;
}

async function extended(host: Host, run: string, firstSample: number, known?: Opening): Promise<Opening> {
  if (known?.isWhole) return known;
  const review = await host.review(run);
  try {
    const end = Math.min(review.firstTick + EARLY_TICKS, firstSample - 1);
    const to = Math.min(end, await review.lastTick());
    const more = await readingsOf(review, known?.next ?? review.firstTick, to);
    return { readings: [...(known?.readings ?? []), ...more], next: to + 1, isWhole: to === end };
  } finally {
    await review.close();
  }
}

function joined(readings: Readings, logged: Curves): Curves {
  const curves = new Map(Object.entries(logged));
  for (const [tick, values] of readings.toReversed()) {
    for (const [name, value] of Object.entries(values)) {
      const later = curves.get(name) ?? { steps: [], values: [] };
      if (tick < (later.steps[0] ?? Infinity))
        curves.set(name, { steps: [tick, ...later.steps], values: [value, ...later.values] });
    }
  }
  return Object.fromEntries(curves);
}

/** Gives a function that is `host.samples` with the early ticks as well. */
export function sampler(host: Host): (run: string, everyTicks: number) => Promise<Curves> {
  const openings = new Map<string, Promise<Opening | undefined>>();
  return async (run, everyTicks) => {
    const logged = await host.samples(run, everyTicks);
    const firstSample = Math.min(...Object.values(logged).map(({ steps }) => steps[0]!));
    const opening = Promise.resolve(openings.get(run)).then((known) => extended(host, run, firstSample, known));
    const kept = opening.catch(() => undefined);
    openings.set(run, kept);
    if (openings.size > MOST_RUNS) openings.delete(openings.keys().next().value!);
    return joined((await opening).readings, logged);
  };
}

import { useCall } from "../asking.js";
import { seriesColour } from "../colours.js";
import { labelOf } from "../labels.js";
import type { Pane } from "../pane.js";
import { Chart, type ChartProps } from "../parts/chart.js";
import { Empty, Pending } from "../parts/controls.js";
import type { Playhead } from "../playhead.js";
import { counted, shortId } from "../words.js";

const [MOST_POINTS, REST_MS] = [600, 1000];

/** Which of a run's samples a chart takes, and how long it rests before taking them again. */
export function pacing(pane: Pane | undefined): { everyTicks: number | undefined; restMs: number } {
  const [{ last = 0, live } = {}, every] = [pane?.frame.value, pane?.setting.value?.looks.measure_every];
  const everyTicks = every && every * 2 ** Math.max(0, Math.ceil(Math.log2(last / every / MOST_POINTS)));
  // Reading a long run's samples takes longer, so it is done less often.
  const restMs = (live ? REST_MS : 5 * REST_MS) * Math.ceil(Math.sqrt((everyTicks ?? 1) / (every ?? 1)));
  return { everyTicks, restMs };
}

/** What ties a chart to the tick on show. */
export function inTime(playhead: Playhead): Pick<ChartProps, "xName" | "at" | "mark" | "onPick"> {
  const { tick, isPresent } = playhead.pane.frame.value ?? {};
  return { xName: "tick", at: tick, mark: isPresent ? undefined : playhead.tick, onPick: (x) => playhead.seek(x) };
}

function useSamples(pane: Pane | undefined) {
  const { everyTicks, restMs } = pacing(pane);
  return useCall("samples", pane && everyTicks ? { run: pane.run, everyTicks } : undefined, restMs);
}

export function Measures({ playhead, other }: { playhead: Playhead; other: Pane | undefined }) {
  const { pane } = playhead;
  const [answer, { data: beside }, setting] = [useSamples(pane), useSamples(other), pane.setting.value];
  if (!answer.data || !setting) return <Pending answer={answer} />;
  const names = [...new Set([...setting.world.measures, ...Object.keys(answer.data)])].filter((name) =>
    Object.hasOwn(answer.data!, name),
  );
  if (names.length === 0)
    return setting.world.measures.length === 0 ? (
      <Empty>
        This world has no measures. Declare one with <code>world:measure</code>, and it is charted here.
      </Empty>
    ) : (
      <Empty>Measures are sampled every {counted(setting.looks.measure_every, "tick")}, and none has been yet.</Empty>
    );
  const linesOf = (name: string, label: string) =>
    [answer.data![name], beside?.[name]].flatMap((curve, i) =>
      curve
        ? [
            {
              label: other ? `${"AB"[i]} ${shortId([pane, other][i]!.run)}` : label,
              colour: seriesColour(i),
              xs: curve.steps,
              ys: curve.values,
            },
          ]
        : [],
    );
  return names.map((name) => {
    const { label, unit, what } = labelOf(setting, "measures", name);
    return (
      <Chart key={name} title={label} unit={unit} what={what} lines={linesOf(name, label)} {...inTime(playhead)} />
    );
  });
}

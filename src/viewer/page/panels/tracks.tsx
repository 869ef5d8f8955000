// A chart for each number that a body's kind tracks.
import { useCall } from "../asking.js";
import { seriesColour } from "../colours.js";
import { labelOf } from "../labels.js";
import { Chart } from "../parts/chart.js";
import type { Playhead } from "../playhead.js";
import { inTime, pacing } from "./measures.js";

export function Tracks({ playhead, body }: { playhead: Playhead; body: number }) {
  const { pane } = playhead;
  const { everyTicks, restMs } = pacing(pane);
  const { data: rows = [] } = useCall("tracks", everyTicks ? { run: pane.run, body, everyTicks } : undefined, restMs);
  const points = rows.filter((row) => row.body === body && typeof row.value !== "string");
  const setting = pane.setting.value;
  if (!setting) return null;
  return [...new Set(points.map(({ field }) => field))].map((field) => {
    const { label, unit, what, body: isBody } = labelOf(setting, "state", field);
    // A body is tracked by its id, which is no quantity.
    if (isBody) return null;
    const own = points.filter((row) => row.field === field);
    // Among numbers, false stands for none.
    const drawn = own.some(({ value }) => typeof value === "number") ? own.filter(({ value }) => value !== false) : own;
    const line = { xs: drawn.map(({ tick }) => tick), ys: drawn.map(({ value }) => Number(value)) };
    return (
      <Chart
        key={field}
        title={label}
        unit={unit}
        what={what}
        lines={[{ label, colour: seriesColour(0), ...line }]}
        {...inTime(playhead)}
      />
    );
  });
}

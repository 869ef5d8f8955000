import { useState } from "preact/hooks";
import { useCall } from "../asking.js";
import { seriesColour } from "../colours.js";
import type { Result } from "../link.js";
import { Chart, type Line } from "../parts/chart.js";
import { hrefOf } from "../route.js";
import { counted, dated, figure, paramsText } from "../words.js";
import { ListPage } from "./list-page.js";

const REST_MS = 5000;
const [MOST_LINES, MOST_ROWS] = [12, 500];

type Sweep = Result<"sweeps">[number];
type Cell = Sweep["cells"][number];

const valuesOf = ({ cells }: Sweep, axis: string) => [...new Set(cells.map((cell) => cell.axes[axis]))];
const axesOf = (sweep: Sweep): string[] =>
  Object.keys(sweep.cells[0]!.axes).filter((axis) => valuesOf(sweep, axis).length > 1);

/** A line along one axis for each setting of the others. */
function linesOf(sweep: Sweep, measure: string, axis: string, categories: string[] | undefined): Line[] {
  const [others, lines] = [axesOf(sweep).filter((each) => each !== axis), new Map<string, Line>()];
  const xOf = (cell: Cell): number =>
    categories?.indexOf(String(cell.axes[axis] ?? "all runs")) ?? Number(cell.axes[axis]);
  for (const cell of sweep.cells.toSorted((a, b) => xOf(a) - xOf(b))) {
    const estimate = cell.measures[measure];
    const label = paramsText(Object.fromEntries(others.map((other) => [other, cell.axes[other]]))) || "mean";
    if (!estimate || (!lines.has(label) && lines.size === MOST_LINES)) continue;
    if (!lines.has(label)) lines.set(label, { label, colour: seriesColour(lines.size), xs: [], ys: [], ranges: [] });
    const { xs, ys, ranges } = lines.get(label)!;
    xs.push(xOf(cell));
    ys.push(estimate.mean);
    ranges!.push(estimate.low === undefined ? undefined : [estimate.low, estimate.high!]);
  }
  return [...lines.values()];
}

function Results({ sweep }: { sweep: Sweep }) {
  const axes = axesOf(sweep);
  const [axis, setAxis] = useState(axes[0] ?? "");
  const values = valuesOf(sweep, axis);
  const categories = values.every((value) => typeof value === "number")
    ? undefined
    : values.map((value) => String(value ?? "all runs"));
  const measures = [...new Set(sweep.cells.flatMap((cell) => Object.keys(cell.measures)))];
  const outcomes = [...new Set(sweep.cells.flatMap((cell) => Object.keys(cell.outcomes)))];
  return (
    <>
      <header>
        <div>
          <h1>{sweep.world}</h1>
          <p class="faint">
            {sweep.done} of {counted(sweep.total, "run")} of {counted(sweep.ticks, "tick")}
            {sweep.failed > 0 && `, and ${sweep.failed} failed`}. Each point is a mean over seeds, with its 95%
            interval.
          </p>
        </div>
        {axes.length > 1 && (
          <select aria-label="Along" value={axis} onChange={(event) => setAxis(event.currentTarget.value)}>
            {axes.map((each) => (
              <option key={each} value={each}>
                Along {each}
              </option>
            ))}
          </select>
        )}
      </header>
      <div class="charts">
        {measures.map((name) => (
          <Chart
            key={name}
            title={axis ? `${name}, by ${axis}` : name}
            xName={axis || "point"}
            height={210}
            categories={categories}
            lines={linesOf(sweep, name, axis, categories)}
          />
        ))}
      </div>
      <div class="card scrolls">
        <table>
          <thead>
            <tr>
              <th>Point</th>
              {[...measures, ...outcomes, "faults", "refusals", "defaults"].map((name, i) => (
                <th key={i} class="number">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {sweep.cells.slice(0, MOST_ROWS).map((cell, row) => (
              <tr key={row}>
                <th scope="row">
                  <a href={cell.run && hrefOf({ run: cell.run })} title="Open its first run">
                    {paramsText(cell.axes) || "the defaults"}
                  </a>
                </th>
                {measures.map((name) => {
                  const { mean, high } = cell.measures[name] ?? {};
                  return (
                    <td key={name} class="number">
                      {mean === undefined ? "–" : figure(mean)}{" "}
                      {high !== undefined && <span class="faint">± {figure(high - mean!)}</span>}
                    </td>
                  );
                })}
                {outcomes.map((name) => (
                  <td key={name} class="number">
                    {cell.outcomes[name] ?? 0}
                  </td>
                ))}
                {[cell.faults, cell.refusals, { defaults: cell.defaults }].map((counts, column) => (
                  <td key={column} class="number" title={paramsText(counts ?? {})}>
                    {counts && cell.run ? figure(Object.values(counts).reduce((a, b) => a + b, 0)) : "–"}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}

export function Sweeps() {
  return (
    <ListPage
      answer={useCall("sweeps", {}, REST_MS)}
      title="Sweeps"
      example="moonvale sweep village --set plants=6,12,24 --seeds 1..5"
      entry={(sweep) => [
        [sweep.world, axesOf(sweep).join(" and ")].filter(Boolean).join(", by "),
        `${counted(sweep.total, "run")} · ${dated(sweep.endedAt)}`,
      ]}
    >
      {(sweep) => <Results sweep={sweep} />}
    </ListPage>
  );
}

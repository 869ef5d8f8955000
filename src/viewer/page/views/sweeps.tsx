import { useState } from "preact/hooks";
import { useCall } from "../asking.js";
import { seriesColour } from "../colours.js";
import type { Result } from "../link.js";
import { Chart, type Line } from "../parts/chart.js";
import { Pending } from "../parts/controls.js";
import { amend, route } from "../route.js";
import { counted, dated, figure, paramsText } from "../words.js";
import { ListPage } from "./list-page.js";
import { Cautions, type Cell, measuresOf, Points, type Sweep } from "./sweep-table.js";

const REST_MS = 5000;
/** As many as there are colours to tell them by. */
const LINES_AT_ONCE = 12;

/** The points along one axis, for each setting of the others. */
function seriesOf({ cells, varied }: Sweep, axis: string): [label: string, cells: Cell[]][] {
  const others = varied.filter((each) => each !== axis);
  const series = new Map<string, Cell[]>();
  for (const cell of cells) {
    const label = paramsText(Object.fromEntries(others.map((other) => [other, cell.axes[other]]))) || "mean";
    (series.get(label) ?? series.set(label, []).get(label)!).push(cell);
  }
  return [...series];
}

function Charts({ sweep, axis }: { sweep: Sweep; axis: string }) {
  const [first, setFirst] = useState(0);
  const series = seriesOf(sweep, axis);
  const firsts = series.map((_, i) => i).filter((i) => i % LINES_AT_ONCE === 0);
  const values = [...new Set(sweep.cells.map(({ axes }) => axes[axis]))];
  const categories = values.every((value) => typeof value === "number") ? undefined : values.map(String);
  const xOf = ({ axes }: Cell): number => categories?.indexOf(String(axes[axis])) ?? Number(axes[axis]);
  const linesOf = (measure: string): Line[] =>
    series.slice(first, first + LINES_AT_ONCE).map(([label, cells], i) => {
      const measured = cells.filter(({ measures }) => measures[measure]).sort((a, b) => xOf(a) - xOf(b));
      const estimates = measured.map(({ measures }) => measures[measure]!);
      return {
        label,
        colour: seriesColour(i),
        xs: measured.map(xOf),
        ys: estimates.map(({ mean }) => mean),
        ranges: estimates.map(({ low, high }) => (low === undefined ? undefined : [low, high!])),
      };
    });
  return (
    <>
      {firsts.length > 1 && (
        <select aria-label="Lines" value={first} onChange={(event) => setFirst(Number(event.currentTarget.value))}>
          {firsts.map((i) => (
            <option key={i} value={i}>
              Lines {figure(i + 1)} to {figure(Math.min(series.length, i + LINES_AT_ONCE))} of {figure(series.length)}
            </option>
          ))}
        </select>
      )}
      <div class="charts">
        {measuresOf(sweep).map((name) => (
          <Chart
            key={name}
            title={`${name}, by ${axis}`}
            xName={axis}
            height={210}
            categories={categories}
            lines={linesOf(name)}
          />
        ))}
      </div>
    </>
  );
}

function Law({ clauses }: { clauses: unknown[] }) {
  if (clauses.length === 0) return <p>Every run had no law, in place of the world's own.</p>;
  return (
    <p>
      Every run had this law in place of the world's own:{" "}
      {clauses.map((clause, i) => (
        <code key={i}>{JSON.stringify(clause)} </code>
      ))}
    </p>
  );
}

function Results({ id }: { id: string }) {
  const answer = useCall("sweep", { id }, REST_MS);
  if (!answer.data) return <Pending answer={answer} />;
  const sweep = answer.data;
  const { varied, law, models } = sweep;
  const axis = varied.find((each) => each === route.value.along) ?? varied[0];
  return (
    <>
      <header>
        <div>
          <h1>{sweep.world}</h1>
          <p class="faint">
            {figure(sweep.done)} of {counted(sweep.total, "run")} of {counted(sweep.ticks, "tick")}
            {models && `, asking ${models.join(" and ")}`}. Each point is a mean over the seeds that finished, with its
            95% interval.
          </p>
        </div>
        {varied.length > 1 && (
          <select
            aria-label="Along"
            value={axis}
            onChange={(event) => amend({ item: id, along: event.currentTarget.value })}
          >
            {varied.map((each) => (
              <option key={each} value={each}>
                Along {each}
              </option>
            ))}
          </select>
        )}
      </header>
      {law && <Law clauses={law} />}
      <Cautions sweep={sweep} />
      {axis !== undefined && <Charts key={axis} sweep={sweep} axis={axis} />}
      <Points sweep={sweep} />
    </>
  );
}

function entryOf({ world, varied, law, done, total, endedAt }: Result<"sweeps">["items"][number]): [string, string] {
  const runs = `${done < total ? `${figure(done)} of ` : ""}${counted(total, "run")}`;
  return [
    [world, varied.join(" and ")].filter(Boolean).join(", by "),
    [runs, law && (law.length > 0 ? "another law" : "no law"), dated(endedAt)].filter(Boolean).join(" · "),
  ];
}

export function Sweeps() {
  return (
    <ListPage
      answer={useCall("sweeps", { before: route.value.before }, REST_MS)}
      title="Sweeps"
      example="moonvale sweep village --set plants=6,12,24 --seeds 1..5"
      entry={entryOf}
    >
      {(id) => <Results id={id} />}
    </ListPage>
  );
}

// A sweep's points as a table, and what a reader should know before trusting them.
import { useState } from "preact/hooks";
import type { Result } from "../link.js";
import { hrefOf } from "../route.js";
import { counted, figure, paramsText } from "../words.js";

const ROWS_AT_ONCE = 200;

export type Sweep = Result<"sweep">;
export type Cell = Sweep["cells"][number];
type Counts = Record<string, number>;

export const measuresOf = ({ cells }: Sweep): string[] => [
  ...new Set(cells.flatMap((cell) => Object.keys(cell.measures))),
];

const totalOf = (counts: Counts = {}): number => Object.values(counts).reduce((a, b) => a + b, 0);

export function Cautions({ sweep: { cells, total, done, failed } }: { sweep: Sweep }) {
  const failure = cells.find((cell) => cell.failure)?.failure;
  const sum = (count: (cell: Cell) => number): number => cells.reduce((all, cell) => all + count(cell), 0);
  const troubles = Object.entries({
    fault: sum(({ faults }) => totalOf(faults)),
    "refused proposal": sum(({ refusals }) => refusals.proposals),
    default: sum(({ defaults }) => defaults),
  }).flatMap(([name, count]) => (count > 0 ? [counted(count, name)] : []));
  return (
    <>
      {failed > 0 && (
        <p class="caution bad">
          {counted(failed, "run")} failed, and {failed === 1 ? "is" : "are"} in no figure below.{" "}
          {failure && (
            <>
              <a href={hrefOf({ run: failure.run })}>The first</a> says: {failure.error}
            </>
          )}
        </p>
      )}
      {done + failed < total && (
        <p class="caution">
          {counted(total - done - failed, "run")} had yet to finish when this table was written. If the sweep is no
          longer running, give its command again to finish it.
        </p>
      )}
      {troubles.length > 0 && (
        <p class="caution">
          The minds in these runs had {new Intl.ListFormat("en").format(troubles)}. The table counts them at each point.
        </p>
      )}
      {cells.some(({ seedsAlike }) => seedsAlike) && (
        <p class="caution">
          At some points every seed gave the same transcript. Such runs are no replicates, and their intervals are too
          narrow.
        </p>
      )}
    </>
  );
}

function Row({ cell, measures, outcomes }: { cell: Cell; measures: string[]; outcomes: string[] }) {
  const { done, failed = 0, failure } = cell;
  const run = cell.run ?? failure?.run;
  return (
    <tr>
      <th scope="row">
        <a href={run && hrefOf({ run })} title={run && "Open its first run"}>
          {paramsText(cell.axes) || "all runs"}
        </a>
      </th>
      {measures.map((name) => {
        const { mean, high, n } = cell.measures[name] ?? {};
        return (
          <td key={name} class="number">
            {mean === undefined ? "–" : figure(mean)}{" "}
            {high !== undefined && <span class="faint">± {figure(high - mean!)}</span>}
            {n !== undefined && n < done && <span class="faint"> (of {figure(n)})</span>}
          </td>
        );
      })}
      {outcomes.map((name) => (
        <td key={name} class="number">
          {done > 0 ? figure(cell.outcomes[name] ?? 0) : "–"}
        </td>
      ))}
      <td class="number" title={failure?.error}>
        {figure(done)}
        {failed > 0 && <span class="error"> ({figure(failed)} failed)</span>}
      </td>
      {[cell.faults, cell.refusals, { defaults: cell.defaults }].map((counts, column) => (
        <td key={column} class="number" title={paramsText(counts ?? {})}>
          {counts && done > 0 ? figure(totalOf(counts)) : "–"}
        </td>
      ))}
    </tr>
  );
}

export function Points({ sweep }: { sweep: Sweep }) {
  const [rows, setRows] = useState(ROWS_AT_ONCE);
  const [{ cells }, measures] = [sweep, measuresOf(sweep)];
  const outcomes = [...new Set(cells.flatMap((cell) => Object.keys(cell.outcomes)))];
  // A world may give one name to a measure and an outcome, or call either "runs".
  const headings = [...measures.map((name) => `mean ${name}`), ...outcomes.map((name) => `ended: ${name}`)];
  return (
    <>
      <div class="card scrolls">
        <table>
          <thead>
            <tr>
              <th>Point</th>
              {[...headings, "runs", "faults", "refusals", "defaults"].map((heading) => (
                <th key={heading} class="number">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {cells.slice(0, rows).map((cell, i) => (
              <Row key={i} cell={cell} measures={measures} outcomes={outcomes} />
            ))}
          </tbody>
        </table>
      </div>
      {cells.length > rows && (
        <p class="line paging">
          <button type="button" onClick={() => setRows(rows + ROWS_AT_ONCE)}>
            Show more of the {counted(cells.length, "point")}
          </button>
        </p>
      )}
    </>
  );
}

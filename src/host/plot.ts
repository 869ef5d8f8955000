// Draws a stored run or sweep as one SVG picture, with Vega-Lite.
import { basename } from "node:path";
import type { TopLevelSpec } from "vega-lite";
import { z } from "zod";
import { figure, oneLine, printable } from "../console/wording.js";
import { hint, MoonvaleError, UsageError } from "../errors.js";
import { parseArgument } from "../parse.js";
import { isDataFile } from "../protocol/data-files.js";
import type { Db } from "../store/database/db.js";
import { samplesOf } from "../store/queries.js";
import type { RunRecord } from "../store/runs.js";
import { select } from "../store/sql.js";
import { findSweep } from "../store/sweeps.js";
import { type TrackRow, tracksOf } from "../store/tracks.js";
import type { Launcher } from "./launcher.js";
import { storedTable, type SweepCell, type SweepTable } from "./sweep/results.js";
import { measuresOf } from "./sweep/tables.js";

const PlotOptions = z
  .strictObject({
    /** The measures and tracked fields to draw. By default all. */
    measures: z.array(z.string()).min(1),
    /** For a sweep: `lines` with intervals, as by default, or a `heatmap` of its two axes. */
    chart: z.enum(["lines", "heatmap"]),
  })
  .partial();
export type PlotOptions = z.input<typeof PlotOptions>;

const MOST_POINTS = 400;
const MOST_TRACKED_ROWS = 200_000;
/** As many as the palette has colours. */
const MOST_LINES = 10;
const MOST_LABELLED_CELLS = 100;
const MOST_RUNS_SHOWN = 100;
const WIDTH = 280;
const INK = "#4269d0";

type Panel = Record<string, unknown>;
interface Figure {
  title: string;
  subtitle: string[];
  panels: Panel[];
}

/** XML has no place for most control characters. */
const label = (text: unknown): string => oneLine(printable(String(text)), 60);
/** What tells marks apart must stay whole. An axis or a legend cuts it short by itself. */
const key = (text: unknown): string => printable(String(text));

const panel = (title: string, values: object[], rest: Panel): Panel => ({
  title: label(title),
  width: WIDTH,
  height: 180,
  data: { values },
  ...rest,
});
const amount = (field: string, more = {}) => ({ field, type: "quantitative", title: null, ...more });
const TICKS = amount("tick", { title: "tick", scale: { nice: false }, axis: { tickCount: 5 } });
const series = (title: string | null) => ({ field: "series", type: "nominal", title, sort: null });

function chosen(all: string[], wanted: string[] | undefined): string[] {
  const unknown = wanted?.find((name) => !all.includes(name));
  if (unknown !== undefined) throw new UsageError(`there is no measure "${unknown}" to plot. ${hint(unknown, all)}`);
  if (all.length === 0)
    throw new MoonvaleError("there is nothing to plot. Give the world a measure, or a kind a field to track");
  return wanted ?? all;
}

/** A few bodies get a line each, and a crowd its median and quartiles. Words are counted. */
function trackPanel(title: string, rows: TrackRow[], names: Map<number, string>): Panel {
  if (rows.some(({ value }) => typeof value !== "number")) {
    const values = rows.map(({ tick, value }) => ({ tick, series: key(value) }));
    const transform = [
      { aggregate: [{ op: "count", as: "count" }], groupby: ["tick", "series"] },
      { impute: "count", key: "tick", groupby: ["series"], value: 0 },
    ];
    const encoding = { x: TICKS, y: amount("count", { title: "bodies" }), color: series(null) };
    return panel(title, values, { mark: "line", transform, encoding });
  }
  if (new Set(rows.map(({ body }) => body)).size <= MOST_LINES) {
    const values = rows.map(({ tick, body, value }) => ({
      tick,
      value,
      series: key(names.get(body) ?? `body ${body}`),
    }));
    return panel(title, values, { mark: "line", encoding: { x: TICKS, y: amount("value"), color: series(null) } });
  }
  return panel(`${title}: median and quartiles`, rows, {
    encoding: { x: TICKS },
    layer: [
      { mark: { type: "errorband", extent: "iqr", color: INK }, encoding: { y: amount("value") } },
      { mark: "line", encoding: { y: amount("value", { aggregate: "median" }) } },
    ],
  });
}

/** Evenly spread, with the first and the last. */
function thinned<T>(list: T[], most: number): T[] {
  if (list.length <= most) return list;
  return Array.from({ length: most }, (_, i) => list[Math.round((i * (list.length - 1)) / (most - 1))]!);
}

async function sampledTracks(db: Db, run: string): Promise<TrackRow[]> {
  const sql = "select tick, count(*) as count from tracks where run = ? group by tick order by tick";
  const ticks = await select<{ tick: number; count: number }>(db, sql, run);
  const widest = ticks.reduce((most, { count }) => Math.max(most, count), 1);
  const most = Math.max(2, Math.min(MOST_POINTS, Math.floor(MOST_TRACKED_ROWS / widest)));
  return tracksOf(db, run, { ticks: thinned(ticks, most).map(({ tick }) => tick) });
}

/** A long curve keeps the lowest and the highest point of each stretch, so that no peak is lost. */
function outline(points: { tick: number; value: number }[]): typeof points {
  const size = Math.ceil(points.length / MOST_POINTS);
  if (size <= 2) return points;
  const kept = new Set([points[0]!, points.at(-1)!]);
  for (let at = 0; at < points.length; at += size) {
    const stretch = points.slice(at, at + size).sort((a, b) => a.value - b.value);
    kept.add(stretch[0]!).add(stretch.at(-1)!);
  }
  return [...kept];
}

async function runFigure(db: Db, { run, world, seed, params }: RunRecord, options: PlotOptions): Promise<Figure> {
  if (options.chart === "heatmap") throw new UsageError("a heat map is for a sweep of two axes, and this is one run");
  const curves = await samplesOf(db, run, 1);
  const tracks = new Map<string, TrackRow[]>();
  for (const row of await sampledTracks(db, run)) {
    const name = `${row.kind}.${row.field}`;
    (tracks.get(name) ?? tracks.set(name, []).get(name)!).push(row);
  }
  const bodies = await select<{ id: number; name: string }>(db, "select id, name from bodies where run = ?", run);
  const names = new Map(bodies.map(({ id, name }) => [id, name]));
  const panels = chosen([...Object.keys(curves), ...tracks.keys()], options.measures).map((name) => {
    if (tracks.has(name)) return trackPanel(name, tracks.get(name)!, names);
    const { steps, values } = curves[name]!;
    const points = outline(steps.map((tick, i) => ({ tick, value: values[i]! })));
    return panel(name, points, {
      mark: { type: "line", point: points.length < 3 },
      encoding: { x: TICKS, y: amount("value") },
    });
  });
  const settings = Object.entries(params).map(
    ([name, value]) => `${name} = ${typeof value === "string" ? basename(value) : value}`,
  );
  return { title: world, subtitle: [[`seed ${seed}`, ...settings].map(label).join(", ")], panels };
}

function linesPanel(cells: SweepCell[], measure: string, [along, ...others]: string[]): Panel {
  const isNumeric = along !== undefined && cells.every(({ axes }) => typeof axes[along] === "number");
  const placeOf = ({ axes }: SweepCell) => ({
    x: along === undefined ? "all runs" : isNumeric ? axes[along] : key(axes[along]),
    series: key(others.map((name) => axes[name]).join(", ")),
  });
  const means = cells.flatMap((cell) =>
    cell.measures[measure] ? { ...placeOf(cell), ...cell.measures[measure] } : [],
  );
  const runs = cells.flatMap((cell) => cell.runs.map(({ measures }) => ({ ...placeOf(cell), run: measures[measure] })));
  const xs = [...new Set(means.map(({ x }) => x))];
  const title = along === undefined ? null : label(along);
  const x = isNumeric
    ? amount("x", { title, scale: { zero: false, nice: false, padding: 16 }, axis: { values: thinned(xs, 8) } })
    : { field: "x", type: "nominal", title, sort: null, axis: { labelAngle: 0, labelLimit: WIDTH / xs.length } };
  const legend = series(label(others.join(", ")));
  const apart = others.length > 0 && { color: legend, ...(!isNumeric && { xOffset: legend }) };
  const marksOf = (field: string, mark: object, more = {}) => ({
    transform: [{ filter: { field, valid: true } }],
    mark,
    encoding: { y: amount(field), ...more },
  });
  return panel(measure, [...means, ...(runs.length <= MOST_RUNS_SHOWN ? runs : [])], {
    encoding: { x, ...apart },
    layer: [
      marksOf("low", { type: "rule", color: INK, strokeWidth: 1.5 }, { y2: { field: "high" } }),
      marksOf("run", { type: "circle", size: 18, opacity: 0.4, xOffset: 8 }),
      // A line between two names would suggest values that lie between them. Dashes show one line under another.
      ...(isNumeric ? [marksOf("mean", { type: "line" }, apart && { strokeDash: { ...legend, legend: null } })] : []),
      marksOf("mean", { type: "circle", size: 60, opacity: 1 }),
    ],
  });
}

function heatPanel(cells: SweepCell[], measure: string, [across, up]: string[]): Panel {
  const values = cells.flatMap(({ axes, measures }) => {
    const mean = measures[measure]?.mean;
    return mean === undefined ? [] : { x: key(axes[across!]), y: key(axes[up!]), mean, text: figure(mean) };
  });
  const scale = { scheme: { name: "yellowgreenblue", extent: [0, 0.7] } };
  return panel(measure, values, {
    encoding: {
      x: { field: "x", type: "ordinal", title: label(across), sort: null, axis: { labelAngle: 0, labelOverlap: true } },
      y: {
        field: "y",
        type: "ordinal",
        title: label(up),
        sort: null,
        scale: { reverse: true },
        axis: { labelOverlap: true },
      },
    },
    layer: [
      {
        mark: "rect",
        encoding: { color: amount("mean", { scale, ...(values.length <= MOST_LABELLED_CELLS && { legend: null }) }) },
      },
      ...(values.length > MOST_LABELLED_CELLS
        ? []
        : [{ mark: { type: "text", color: "black", fontSize: 10 }, encoding: { text: { field: "text" } } }]),
    ],
  });
}

/** A file goes by its last name, where that tells it from the others on its axis. */
function withShortPaths(cells: SweepCell[]): SweepCell[] {
  const short = (value: SweepCell["axes"][string]) =>
    typeof value === "string" && isDataFile(value) ? basename(value) : value;
  const names = Object.keys(cells[0]!.axes).filter((name) => {
    const values = cells.map(({ axes }) => axes[name]!);
    return new Set(values.map(short)).size === new Set(values).size;
  });
  return cells.map((cell) => ({
    ...cell,
    axes: { ...cell.axes, ...Object.fromEntries(names.map((name) => [name, short(cell.axes[name]!)])) },
  }));
}

function sweepFigure(sweep: SweepTable, { measures, chart }: PlotOptions): Figure {
  const { world, ticks, done, total } = sweep;
  const cells = withShortPaths(sweep.cells);
  const countOf = (axis: string): number => new Set(cells.map(({ axes }) => axes[axis])).size;
  const varied = Object.keys(cells[0]!.axes).filter((axis) => countOf(axis) > 1);
  // The axis with the most values runs along, which leaves the fewest lines.
  const axes = varied.toSorted((a, b) => countOf(b) - countOf(a));
  const lines = cells.length / (axes[0] === undefined ? 1 : countOf(axes[0]));
  const isHeatmap = chart === undefined ? axes.length === 2 && lines > MOST_LINES : chart === "heatmap";
  if (isHeatmap && axes.length !== 2)
    throw new UsageError(`a heat map needs two axes that vary, and this sweep has ${axes.length}. Draw it as lines`);
  if (!isHeatmap && lines > MOST_LINES)
    throw new UsageError(
      `this would take ${lines} lines, and only ${MOST_LINES} can be told apart. Plot a sweep of fewer points`,
    );
  const seeds = total / cells.length;
  const what =
    seeds === 1
      ? "One seed"
      : `Means over ${seeds} seeds${isHeatmap ? "" : ", with 95% intervals"}${!isHeatmap && done <= MOST_RUNS_SHOWN ? " and a dot for each run" : ""}`;
  const subtitle = [
    `${what}, after up to ${figure(ticks)} ticks`,
    ...(done < total ? [`Only ${done} of the ${total} runs finished`] : []),
    ...(cells.some(({ seedsAlike }) => seedsAlike) ? ["At some points every seed gave the same transcript"] : []),
  ];
  const panels = chosen(measuresOf(cells), measures).map((name) =>
    (isHeatmap ? heatPanel : linesPanel)(cells, name, axes),
  );
  return { title: world, subtitle, panels };
}

export async function plot(launcher: Launcher, name: string, given: PlotOptions): Promise<string> {
  const options = parseArgument(PlotOptions, given, "plot");
  const db = await launcher.store();
  const sweep = await findSweep(db, name);
  const { title, subtitle, panels } = sweep
    ? sweepFigure(await storedTable(launcher, sweep), options)
    : await runFigure(db, await launcher.find(name), options);
  const spec = {
    title: { text: label(title), subtitle, anchor: "start", fontSize: 16, offset: 14 },
    concat: panels,
    columns: panels.length === 4 ? 2 : 3,
    spacing: 28,
    padding: 16,
    resolve: { scale: { color: "independent", xOffset: "independent", strokeDash: "independent" } },
    config: {
      mark: { color: INK },
      range: { category: { scheme: "observable10" } },
      axis: { gridColor: "#eee" },
      view: { stroke: null },
    },
  };
  const [{ compile }, { parse, View }] = await Promise.all([import("vega-lite"), import("vega")]);
  return new View(parse(compile(spec as unknown as TopLevelSpec).spec), { renderer: "none" }).toSVG();
}

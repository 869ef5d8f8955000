import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { FONT, ink } from "../theme.js";
import { figure, sentence } from "../words.js";
import { axisTexts, rangeOf, stepsFor } from "./axis.js";
import "../styles/chart.css";

const DOTS_APART_PX = 10;
const [DIGIT_PX, AXIS_GAP_PX, AXIS_NAME_PX] = [6.6, 12, 15];

export interface Line {
  label: string;
  colour: string;
  xs: number[];
  ys: number[];
  /** An interval round each point. */
  ranges?: ([low: number, high: number] | undefined)[];
}

export interface ChartProps {
  title: string;
  /** What it shows, in a few words. */
  what?: string | undefined;
  /** Of the values. */
  unit?: string | undefined;
  xName: string;
  lines: Line[];
  /** Names for the whole numbers along x, where it is no quantity. */
  categories?: string[] | undefined;
  height?: number;
  /** Where along x the caption reads the lines. Without it, a lone line is read at its end. */
  at?: number | undefined;
  /** Where along x to draw a rule. */
  mark?: number | undefined;
  onPick?: (x: number) => void;
}

function drawExtras(plot: uPlot, { lines, mark }: ChartProps): void {
  const [{ ctx, bbox }, unit] = [plot, devicePixelRatio];
  const stroke = (colour: string, ...segments: [number, number, number, number][]): void => {
    ctx.beginPath();
    for (const [x0, y0, x1, y1] of segments) {
      ctx.moveTo(x0, y0);
      ctx.lineTo(x1, y1);
    }
    [ctx.strokeStyle, ctx.lineWidth] = [colour, 1.25 * unit];
    ctx.stroke();
  };
  ctx.save();
  for (const { xs, ranges = [], colour } of lines) {
    for (const [i, range] of ranges.entries()) {
      if (!range) continue;
      const [x, cap] = [plot.valToPos(xs[i]!, "x", true), 4 * unit];
      const [low, high] = [plot.valToPos(range[0], "y", true), plot.valToPos(range[1], "y", true)];
      stroke(colour, [x, low, x, high], [x - cap, low, x + cap, low], [x - cap, high, x + cap, high]);
    }
  }
  const at = mark === undefined ? NaN : plot.valToPos(mark, "x", true);
  if (at >= bbox.left && at <= bbox.left + bbox.width)
    stroke(ink.peek().faint, [at, bbox.top, at, bbox.top + bbox.height]);
  ctx.restore();
}

/** Points that stand apart get a dot, lest the straight line between them be taken for what happened. */
function lonePoints(plot: uPlot): number[] {
  const at = Array.from(plot.data[0], (x) => plot.valToPos(x, "x"));
  const isApart = (a = -Infinity, b = Infinity): boolean => b - a >= DOTS_APART_PX;
  return [...at.keys()].filter((i) => isApart(at[i - 1], at[i]) && isApart(at[i], at[i + 1]));
}

function optionsOf(latest: { current: ChartProps }, width: number): uPlot.Options {
  const { xName, unit, lines, categories, height = 160 } = latest.current;
  const { faint, text } = ink.peek();
  const axis: uPlot.Axis = {
    stroke: faint,
    font: `11px ${FONT}`,
    ticks: { show: false },
    grid: { stroke: `${text}14`, width: 1 },
    values: (_, splits) => axisTexts(splits),
    labelFont: `11px ${FONT}`,
    labelSize: AXIS_NAME_PX,
  };
  const stepsOf = (key: "xs" | "ys") => () => stepsFor(latest.current.lines.flatMap((line) => line[key]));
  const yWidth: uPlot.Axis.Size = (_, texts) =>
    AXIS_GAP_PX + DIGIT_PX * Math.max(3, ...(texts ?? []).map((each) => each.length));
  const named = categories && { splits: () => categories.map((_, i) => i), values: () => categories };
  const shown = (_: uPlot, value: number | null): string => (value === null ? "–" : figure(value));
  const yRange: uPlot.Range.Function = (_, least, most) => {
    const ends = latest.current.lines.flatMap(({ ranges = [] }) => ranges.flatMap((range) => range ?? []));
    return rangeOf(Math.min(least, ...ends), Math.max(most, ...ends));
  };
  const xRange: uPlot.Range.Function = (_, least, most) => {
    const margin = categories || least === most ? 0.5 : lines[0]?.ranges ? (most - least) / 20 : 0;
    return [least - margin, most + margin];
  };
  return {
    width,
    height,
    padding: [8, 14, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: { x: { time: false, range: xRange }, y: { range: yRange } },
    axes: [
      { ...axis, size: 22, label: xName, incrs: stepsOf("xs"), grid: { show: false }, ...named },
      { ...axis, size: yWidth, space: 24, incrs: stepsOf("ys"), ...(unit && { label: unit }) },
    ],
    series: [
      { label: xName, value: (plot, x) => categories?.[x] ?? shown(plot, x) },
      ...lines.map(({ label, colour, ranges }, i): uPlot.Series => ({
        label,
        stroke: colour,
        width: categories ? 0 : 1.75,
        // Where two runs are alike, the first shows through the second.
        dash: i > 0 && !ranges ? [5 * devicePixelRatio, 4 * devicePixelRatio] : [],
        spanGaps: true,
        value: shown,
        points: {
          show: false,
          filter: ranges ? (plot) => [...plot.data[0].keys()] : lonePoints,
          size: 6,
          fill: colour,
        },
      })),
    ],
    hooks: { draw: [(plot) => drawExtras(plot, latest.current)] },
  };
}

/** Each line's last value at or before `at`. A value from before it says so, since it may have changed since. */
function Reading({ lines, at, unit, xName }: ChartProps) {
  if (at === undefined && (lines.length !== 1 || lines[0]!.ranges)) return null;
  return (
    <span class="reading">
      {lines.map(({ label, colour, xs, ys }) => {
        const i = xs.findLastIndex((x) => x <= (at ?? Infinity));
        if (i < 0) return <strong key={label}>–</strong>;
        return (
          <span key={label}>
            <strong style={lines.length > 1 ? { color: colour } : {}}>{figure(ys[i]!)}</strong>
            {unit && <small> {unit}</small>}
            {at !== undefined && xs[i] !== at && (
              <small>
                {" "}
                at {xName} {figure(xs[i]!)}
              </small>
            )}
          </span>
        );
      })}
    </span>
  );
}

export function Chart(props: ChartProps) {
  const { title, what, lines, categories, mark } = props;
  const [box, plot, latest] = [useRef<HTMLDivElement>(null), useRef<uPlot>(), useRef(props)];
  latest.current = props;
  const dataOf = (): uPlot.AlignedData => uPlot.join(lines.map(({ xs, ys }) => [xs, ys]));

  useLayoutEffect(() => {
    const made = (plot.current = new uPlot(optionsOf(latest, box.current!.clientWidth), dataOf(), box.current!));
    made.over.addEventListener("click", ({ offsetX }) => latest.current.onPick?.(made.posToVal(offsetX, "x")));
    const resizing = new ResizeObserver(([entry]) =>
      made.setSize({ width: entry!.contentRect.width, height: made.height }),
    );
    resizing.observe(box.current!);
    return () => (resizing.disconnect(), made.destroy());
  }, [ink.value, JSON.stringify([props.xName, props.unit, categories, lines.map(({ label }) => label)])]);
  useLayoutEffect(() => plot.current!.setData(dataOf()), [JSON.stringify(lines), mark]);

  return (
    <figure class={`chart ${lines.length === 1 ? "lone" : ""}`} aria-label={title}>
      <figcaption>
        <span>{title}</span>
        <Reading {...props} />
      </figcaption>
      {what && <p class="what">{sentence(what)}</p>}
      <div ref={box} />
    </figure>
  );
}

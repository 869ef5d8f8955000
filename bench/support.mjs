export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values) => percentile(values, 0.5);

const shown = (value) =>
  typeof value === "number"
    ? value.toLocaleString("en", {
        maximumSignificantDigits: value < 100 ? 3 : 6,
        maximumFractionDigits: value < 100 ? 3 : 0,
        roundingPriority: "lessPrecision",
      })
    : value;

/** Prints rows of a label, a figure and, if there is one, its target. */
export function report(title, rows) {
  const width = Math.max(...rows.map(([label]) => label.length));
  console.log(`\n${title}`);
  for (const [label, value, target] of rows)
    console.log(`  ${label.padEnd(width)}  ${shown(value).padStart(9)}${target ? `   (target: ${target})` : ""}`);
}

import { z } from "zod";
import { MoonvaleError } from "../errors.js";
import { emptyAsRecord, luaText } from "../protocol/shapes.js";
import type { Ports } from "../runtime/vm.js";
import { parse } from "../parse.js";
import type { Cell, Fit } from "./ranker.js";

const MOST_FITS = 8;
/** Older rows are left out, which bounds the time that a fit takes. */
const MOST_ROWS = 50_000;

const Table = z
  .object({
    columns: z.array(luaText).min(1),
    rows: z.array(
      z.array(
        z.custom<Cell>(
          (cell) => typeof cell === "string" || Number.isFinite(cell),
          "a cell must be text or a finite number",
        ),
      ),
    ),
  })
  .refine(
    ({ columns, rows }) => rows.every((row) => row.length === columns.length),
    "each row needs one cell a column",
  );
const Labels = z.array(z.literal([0, 1], "the embedded ranker takes only the labels 0 and 1")).min(1);
const task = z.literal("classification", "the embedded ranker only classifies").optional();
// `model` and `cache` are the learner's words for TabPFN. There is one model here, and every fit is kept.
const FitOptions = z.strictObject({
  categorical: z.array(z.int()).default([]),
  model: z.string().optional(),
  cache: z.boolean().optional(),
  task,
});
const PredictOptions = z.strictObject({ task, output: z.literal("probas").optional() });

/** `host.ranker`, with the shapes of `ports.tabpfn`. Its fits last as long as the script. */
export function rankerPorts(): Ports {
  const fits = new Map<string, Fit>();
  return {
    async "ranker.fit"(train, given, options) {
      const [table, labels] = [parse(Table, train, "ranker:fit"), parse(Labels, given, "ranker:fit's labels")];
      const { categorical } = parse(FitOptions, emptyAsRecord(options ?? {}), "ranker:fit");
      if (labels.length !== table.rows.length)
        throw new MoonvaleError(`ranker:fit has ${table.rows.length} rows and ${labels.length} labels. Give one a row`);
      const newest = { ...table, rows: table.rows.slice(-MOST_ROWS) };
      const fit = new (await import("./ranker.js")).Fit(newest, labels.slice(-MOST_ROWS), categorical);
      fits.delete(fit.id);
      if (fits.set(fit.id, fit).size > MOST_FITS) fits.delete(fits.keys().next().value!);
      return fit.id;
    },
    "ranker.predict"(id, test, options) {
      parse(PredictOptions, emptyAsRecord(options ?? {}), "ranker:predict");
      const name = parse(z.string(), id, "ranker:predict's id");
      const fit = fits.get(name);
      if (!fit) throw new MoonvaleError(`there is no fit "${name}" in this script. Fit again`);
      fits.delete(name);
      fits.set(name, fit);
      return fit.predict(parse(Table, test, "ranker:predict")).map((p) => [1 - p, p]);
    },
    "ranker.estimate": () => 0,
    "ranker.limits": () => ({ max_rows: MOST_ROWS, max_classes: 2, max_fits: MOST_FITS }),
  };
}

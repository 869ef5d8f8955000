// Decides what each column of a spreadsheet holds: numbers, in whichever way its locale writes them, truths, or text.

export interface Doubt {
  line: number;
  why: string;
}

export interface Column {
  name: string;
  /** Each cell as it was written. */
  texts: string[];
  /** For a column of numbers or truths. An empty cell is null. */
  values?: (number | boolean | null)[];
  /** Why it cannot be read as anything but text, though it seems to be more. */
  doubt?: Doubt;
}

type DecimalMark = "." | ",";

const MARKS = [".", ","] as const;
const numeral = (mark: string, group: string): RegExp =>
  new RegExp(
    `^([+−-]?)(?=[${mark}]?\\d)(0|[1-9]\\d*|[1-9]\\d{0,2}(?:[${group}'’ \u00a0\u202f]\\d{3})+|)(?:[${mark}](\\d+))?(?:e([+-]?\\d+))?(\\s?%)?$`,
    "i",
  );
const NUMERALS = { ".": numeral(".", ","), ",": numeral(",", ".") };
const TRUTH = /^(true|false)$/i;
const FAILED_FORMULA = /^#(DIV\/0!|N\/A|NAME\?|NULL!|NUM!|REF!|VALUE!)$/;

/** Nothing for what a number could not give back, such as 007 or an id of twenty digits. */
function numberIn(text: string, mark: DecimalMark): number | undefined {
  const [, sign, whole, fraction, exponent, percent] = NUMERALS[mark].exec(text) ?? [];
  if (whole === undefined) return undefined;
  const power = Number(exponent ?? 0) - (percent ? 2 : 0);
  const size = Number(`${whole.replace(/\D/g, "")}.${fraction ?? 0}e${power}`);
  const isHeld = (fraction ?? exponent) === undefined && !percent ? Number.isSafeInteger(size) : Number.isFinite(size);
  if (!isHeld) return undefined;
  return sign && sign !== "+" ? -size : size;
}

export const isNumeral = (text: string): boolean => MARKS.some((mark) => numberIn(text, mark) !== undefined);

/** The marks under which every cell is a number. */
const marksFitting = (texts: string[]): DecimalMark[] =>
  MARKS.filter((mark) => texts.every((text) => !text || numberIn(text, mark) !== undefined));

/** For a column that is no column of numbers under either mark. */
function misfitIn({ name, texts }: Column, lines: number[]): Doubt | undefined {
  const doubt = (at: number, why: string): Doubt => ({ line: lines[at]!, why: `${name} is "${texts[at]}", ${why}` });
  const failed = texts.findIndex((text) => FAILED_FORMULA.test(text));
  if (failed >= 0) return doubt(failed, "from a formula that failed. Mend it, or empty the cell");

  const filled = texts.filter(Boolean);
  const fix = `Mend or empty the cell. To read the column as text, give world.data { ${name} = "string" }`;
  if (filled.filter((text) => TRUTH.test(text)).length > filled.length / 2) {
    const odd = texts.findIndex((text) => text && !TRUTH.test(text));
    return doubt(odd, `in a column of true and false. ${fix}`);
  }
  if (filled.filter(isNumeral).length < filled.length / 2) return undefined;
  const word = texts.findIndex((text) => text && !isNumeral(text));
  if (word >= 0) return doubt(word, `in a column of numbers. ${fix}`);
  const [first, second] = MARKS.map((mark) =>
    texts.findIndex((text) => text && numberIn(text, mark) === undefined),
  ).sort((a, b) => a - b);
  return doubt(second!, `but line ${lines[first!]} has "${texts[first!]}". Use one decimal mark throughout`);
}

/** 1,234 and 1.234 mean what the other numbers of their column show, or else those of the file. */
export function typedColumns(columns: Column[], lines: number[], separator: string): Column[] {
  const fitting = columns.map(({ texts }) => marksFitting(texts));
  const shown = new Set(fitting.filter((marks) => marks.length === 1).flat());
  const fileMark = shown.size === 1 ? [...shown][0] : undefined;

  return columns.map((column, i) => {
    const { name, texts } = column;
    const marks = fitting[i]!;
    if (texts.every((text) => !text || TRUTH.test(text)))
      return { name, texts, values: texts.map((text) => (text ? text.toLowerCase() === "true" : null)) };
    if (marks.length === 0) {
      const doubt = misfitIn(column, lines);
      return doubt ? { name, texts, doubt } : column;
    }
    // Where commas part the cells, a point is a decimal point unless something shows otherwise.
    const isPlain = separator === "," && !texts.some((text) => text.includes(","));
    const mark = marks.length === 1 ? marks[0] : (fileMark ?? (isPlain ? "." : undefined));
    const unclear = mark ? -1 : texts.findIndex((text) => numberIn(text, ".") !== numberIn(text, ","));
    if (unclear < 0) return { name, texts, values: texts.map((text) => numberIn(text, mark ?? ".") ?? null) };
    const text = texts[unclear]!;
    const [small, large] = MARKS.map((each) => numberIn(text, each)!).sort((a, b) => Math.abs(a) - Math.abs(b));
    const why = `${name} is "${text}", which could be ${small} or ${large}. Save it with no thousands separator, or with a fourth decimal`;
    return { name, texts, doubt: { line: lines[unclear]!, why } };
  });
}

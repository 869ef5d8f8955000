import { createRequire } from "node:module";
import type * as Yaml from "yaml";
import { MoonvaleError } from "../errors.js";

// YAML is read outside Lua's limits, and is many times as slow to read as JSON.
const MOST_MB = 1;
const MOST_GROWTH = 16;

export const isYaml = (name: string): boolean => /\.ya?ml$/i.test(name);

/** YAML as JSON in which every key and value is still on its own line, so that an error can name that line. */
export function yamlAsJson(text: string, shownPath: string): string {
  if (text.length > MOST_MB * 2 ** 20)
    throw new MoonvaleError(`${shownPath} is over the limit of ${MOST_MB} MB for YAML. Save it as JSON`);
  // Loaded only here, since most runs read no YAML and it is slow to load.
  const yaml = createRequire(import.meta.url)("yaml") as typeof Yaml;
  const lineCounter = new yaml.LineCounter();
  const document = yaml.parseDocument(text.replace(/\r\n?/g, "\n"), { lineCounter, prettyErrors: false, merge: true });
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const refuse = (offset: number | undefined, why: string): MoonvaleError =>
    new MoonvaleError(`${shownPath}:${lineAt(offset)}: this is not plain YAML: ${why}`);
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) throw refuse(problem.pos[0], problem.message);

  let [line, room] = [1, MOST_GROWTH * MOST_MB * 2 ** 20];
  function write(node: unknown): string {
    if (!yaml.isNode(node)) return "null";
    const breaks = "\n".repeat(Math.max(0, lineAt(node.range?.[0]) - line));
    line += breaks.length;
    if (yaml.isSeq(node)) return `${breaks}[${node.items.map(write).join(",")}]`;
    if (yaml.isMap(node) && node.items.every(({ key }) => yaml.isScalar(key) && typeof key.value === "string"))
      return `${breaks}{${node.items.map(({ key, value }) => `${write(key)}:${write(value)}`).join(",")}}`;
    try {
      const json = JSON.stringify(node.toJS(document), finite);
      if ((room -= json.length) < 0) throw new Error(`its aliases make it over ${MOST_GROWTH * MOST_MB} MB`);
      return breaks + json;
    } catch (error) {
      throw refuse(node.range?.[0], (error as Error).message);
    }
  }
  return write(document.contents);
}

function finite(_: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error("a number must be finite");
  return value;
}

import { createRequire } from "node:module";
import type * as Yaml from "yaml";
import { MoonvaleError } from "../errors.js";

export const isYaml = (name: string): boolean => /\.ya?ml$/i.test(name);

/** YAML as JSON in which every key and value is still on its own line, so that an error can name that line. */
export function yamlAsJson(text: string, shownPath: string): string {
  // Loaded only here, since most runs read no YAML and it is slow to load.
  const yaml = createRequire(import.meta.url)("yaml") as typeof Yaml;
  const lineCounter = new yaml.LineCounter();
  const document = yaml.parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const refuse = (offset: number | undefined, why: string): MoonvaleError =>
    new MoonvaleError(`${shownPath}:${lineAt(offset)}: this is not plain YAML: ${why}`);
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) throw refuse(problem.pos[0], problem.message);

  let line = 1;
  function write(node: unknown): string {
    if (!yaml.isNode(node)) return "null";
    const breaks = "\n".repeat(Math.max(0, lineAt(node.range?.[0]) - line));
    line += breaks.length;
    if (yaml.isSeq(node)) return `${breaks}[${node.items.map(write).join(",")}]`;
    if (yaml.isMap(node) && node.items.every(({ key }) => yaml.isScalar(key) && typeof key.value === "string"))
      return `${breaks}{${node.items.map(({ key, value }) => `${write(key)}:${write(value)}`).join(",")}}`;
    try {
      return breaks + JSON.stringify(node.toJS(document), finite);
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

// Runs the examples in the docs. A block's second word says how: `lua world`, `lua script`, `js run` or `sh run`.
// `js live` and `sh live` have a stand-in for the model server.
// A block whose first line is a comment naming a file is that file, and `lua add` goes above the last line of the latest
// such. Each line of a `text prints` must be in what the block before it printed.
import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { fakeOllama } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { type Finished, moonvale, node, project, ROOT } from "./support/scratch.js";

interface Block {
  how: string;
  code: string;
  line: number;
}

const NAMES = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
const PAGES = ["README.md", ...NAMES.map((name) => `docs/${name}`)];

const read = (page: string): string => readFileSync(join(ROOT, page), "utf8");

function printed({ code, stdout, stderr }: Finished): string {
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

type Runner = (code: string, files: Record<string, string>, env?: object) => Promise<string>;

const js: Runner = async (code, files, env) =>
  printed(await node(["example.mjs"], { cwd: project({ ...files, "example.mjs": code }), env }));

const sh: Runner = async (code, files, env) => {
  const [cwd, commands] = [project(files), [...code.matchAll(/^npx moonvale (.*?)(?:\s+#.*|\s+>[^"\n]*)?$/gm)]];
  expect(commands.length).toBeGreaterThan(0);
  for (const [, folder, ending] of code.matchAll(/^cp (\S+)\*(\S+) \.$/gm)) {
    const names = readdirSync(join(cwd, folder!)).filter((name) => name.endsWith(ending!));
    for (const name of names) copyFileSync(join(cwd, folder!, name), join(cwd, name));
  }
  let output = "";
  for (const [, line] of commands) {
    const words = line!.match(/"[^"]*"|\S+/g)!.map((word) => word.replaceAll('"', ""));
    output += printed(await moonvale(words, { cwd, env }));
  }
  return output;
};

/** It has the default models. */
async function standIn(): Promise<object> {
  const { hero, embedding } = JSON.parse(read("configs/models.json"));
  const models = [hero, embedding].map(({ name }) => ({ name, digest: "abcdef0123456789" }));
  const { fetch } = fakeOllama();
  const address = await served(async (url, init) =>
    url.endsWith("/api/tags") ? Response.json({ models }) : fetch(url, init),
  );
  return { OLLAMA_HOST: address };
}

const RUNNERS: Record<string, Runner> = {
  "lua world": async (code) =>
    printed(await moonvale(["check", "world.lua", "--ticks", "50"], { cwd: project({ "world.lua": code }) })),
  "lua script": async (code) =>
    printed(await moonvale(["lua", "script.lua"], { cwd: project({ "script.lua": code }) })),
  "js run": js,
  "sh run": sh,
  "js live": async (code, files) => js(code, files, await standIn()),
  "sh live": async (code, files) => sh(code, files, await standIn()),
};

/** The files of a reader who has followed the page this far. */
function filesOf(blocks: Block[]): Record<string, string> {
  const files: Record<string, string> = {};
  let latest = "";
  for (const { how, code } of blocks) {
    const name = /^(?:--|#) ([\w/-]+\.\w+)\n/.exec(code)?.[1];
    if (name) files[(latest = name)] = code;
    if (how === "lua add") files[latest] = files[latest]!.replace(/.*\n$/, (last) => `${code}\n${last}`);
  }
  return files;
}

function exists(page: string, link: string): boolean {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(join(ROOT, target)) || !anchor) return existsSync(join(ROOT, target));
  const headings =
    read(target)
      .toLowerCase()
      .match(/(?<=^#+ ).*/gm) ?? [];
  return headings.some((heading) => heading.replace(/[^\w -]/g, "").replaceAll(" ", "-") === anchor);
}

describe.each(PAGES)("%s", (page) => {
  const text = read(page);
  const blocks = [...text.matchAll(/^```(.+)\n([^]*?)^```$/gm)].map(({ 1: how, 2: code, index }) => ({
    how: how!,
    code: code!,
    line: text.slice(0, index).split("\n").length,
  }));

  const examples = blocks.filter(({ how }) => how.includes(" ") && !["lua add", "text prints"].includes(how));
  test.each(examples)("the $how example at line $line", async (block) => {
    const at = blocks.indexOf(block);
    const output = await RUNNERS[block.how]!(block.code, filesOf(blocks.slice(0, at)));
    const promised = blocks[at + 1]?.how === "text prints" ? blocks[at + 1]!.code.trim().split("\n") : [];
    for (const line of promised) expect(output).toContain(line.trim());
  });

  test("links only to what exists", () => {
    const links = [...text.matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link!);
    expect(links.filter((link) => !exists(page, link))).toEqual([]);
  });
});

test("the index has every page", () => {
  const index = read("docs/README.md");
  expect(NAMES.filter((name) => name !== "README.md" && !index.includes(`](${name})`))).toEqual([]);
});

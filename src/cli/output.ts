import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type Finding, LuaError, messageOf, MoonvaleError, printable, type Run, UsageError } from "../index.js";
import { dashed, type Flags } from "./flags.js";

export function say(...lines: string[]): void {
  for (const line of lines) process.stdout.write(`${printable(line)}\n`);
}

export function note(...lines: string[]): void {
  for (const line of lines) process.stderr.write(`${printable(line)}\n`);
}

export function sayJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

export async function writeOut(path: string, text: string | Uint8Array | AsyncIterable<string>): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  } catch (error) {
    throw error instanceof MoonvaleError ? error : new MoonvaleError(`cannot write ${path}: ${messageOf(error)}`);
  }
  note(`wrote ${path}`);
}

/** The format that the name of `--out` asks for. */
export function formatOf<T extends string>(out: string, formats: readonly T[]): T {
  const format = formats.find((each) => out.toLowerCase().endsWith(`.${each}`));
  if (format) return format;
  throw new UsageError(`--out takes a .${formats.join(" or .")} file, and got "${out}". For JSON, use --json`);
}

/** Gives the exit code. Only a fault of Moonvale's own gets a stack trace. */
export function reportError(error: unknown): number {
  if (!(error instanceof MoonvaleError)) throw error;
  note(...(error.printed ?? []), `error: ${error.message}`);
  return error instanceof UsageError || (error instanceof LuaError && error.isUsage) ? 2 : 1;
}

/** Gives the exit code. */
export function reportFindings(findings: Finding[], json: boolean | undefined): number {
  const ok = findings.every((finding) => finding.ok);
  if (json) sayJson({ ok, findings });
  else for (const finding of findings) say(`${finding.ok ? "ok  " : "FAIL"}  ${finding.text}`);
  return ok ? 0 : 1;
}

/** A server's key may be there. */
export const withoutQuery = (url: string): string => url.replace(/\?.*/, "");

// prettier-ignore
const TOLD_FLAGS = ["hz", "cast", "server", "thought", "off", "think", "inFlight", "maxCalls", "maxTokens", "maxCost", "thinking", "fresh", "lockstep", "record"] as const;

/** Says which settings differ from the files, and where each came from. */
export function headerOf(run: Run, flags: Flags): string[] {
  const { name, space, params } = run.world;
  const sourceOf = (param: string): string =>
    flags.set?.some((pair) => pair.split("=")[0]?.trim() === param)
      ? "--set"
      : param === "level" && flags.level
        ? "--level"
        : "the tape";
  const changed = params.filter((param) => param.value !== param.default);
  const lines = [`${name}, ${space}, on ${flags.runtime ?? "wasmoon"}, seed ${run.seed}`];
  lines.push(
    ...changed.map(
      (param) =>
        `  ${param.name} = ${param.value}, from ${sourceOf(param.name)}${param.default === undefined ? "" : `, in place of ${param.default}`}`,
    ),
  );

  const typed = TOLD_FLAGS.filter((flag) => flags[flag] !== undefined).map(
    (flag) =>
      `${dashed(flag).slice(2)} = ${(flag === "server" ? flags.server!.map(withoutQuery) : [flags[flag]].flat()).join(", ")}`,
  );
  const { models } = run;
  const origin = (flag: "model" | "embedding"): string =>
    flags.from ? "the tape" : flags[flag] ? `--${flag}` : (flags.models ?? "the defaults");
  const minds = models
    ? [
        `lines by ${models.hero.name} and plans by ${models.small.name}, from ${origin("model")}`,
        `${models.embedding ? `vectors by ${models.embedding.name}` : "no vectors"}, from ${origin("embedding")}`,
      ]
    : ["no model is attached"];
  if (flags.agent && !run.members.some(({ mind }) => mind === "agent"))
    minds.push('no body has the mind "agent" yet; --cast NAME=agent gives it to one');
  const driven = run.members.filter(({ mind, alive }) => alive && mind === "policy").map((member) => member.name);
  if (flags.checkpoint)
    minds.push(`${flags.checkpoint} drives ${driven.length > 4 ? `${driven.length} bodies` : driven.join(", ")}`);
  if (flags.from) minds.unshift(`answers from the tape ${flags.from}, with no model server`);
  return [...lines, ...[...minds, ...typed.map((text) => `${text}, from the command line`)].map((line) => `  ${line}`)];
}

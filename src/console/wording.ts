// How steps, verdicts and summaries read at a terminal.
import type { Verb } from "../protocol/world-messages.js";
import { type LedgerRow, proposedIn } from "../minds/ledger.js";
import type { Summary } from "../run/summary.js";
import { linesOfData } from "./data-lines.js";

/** Words from users and models stay words: nothing in them can move the cursor, recolour or reorder the text. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

/** Text with its white space folded, and cut to `most` characters. */
export function oneLine(text: string, most = Infinity): string {
  const flat = text.replace(/\s+/g, " ").trim();
  return flat.length > most ? `${flat.slice(0, most - 1)}…` : flat;
}

/** A number for reading, the same in every locale. Intl would add 12 ms to a start. */
export function figure(value: number): string {
  const size = Math.abs(value);
  const rounded = String(Number(value.toFixed(size >= 1000 ? 0 : size >= 1 ? 1 : 3)));
  return rounded.replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** An amount in the unit of the models' prices. A small one keeps three digits. */
export const money = (amount: number): string =>
  amount.toFixed(amount > 0 ? Math.min(12, Math.max(2, 2 - Math.floor(Math.log10(amount)))) : 2);

/** Rows as lines, with their columns aligned. */
export function table(rows: string[][]): string[] {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]!))
      .join("  ")
      .trimEnd(),
  );
}

export const namesOf = (list: readonly { name: string }[]): string[] => list.map(({ name }) => name);

export function usageOf({ name, args }: Verb): string {
  return [
    name,
    ...args.map((arg) => (arg.default === undefined ? arg.name.toUpperCase() : `[${arg.name.toUpperCase()}]`)),
  ].join(" ");
}

export function describeVerdict({ ok, check, why }: Pick<LedgerRow, "ok" | "check" | "why">): string {
  return ok ? "accepted" : `refused by ${check}: ${why}`;
}

function describeStep(step: unknown): string {
  const { verb = "", reason: _, ...args } = (step ?? {}) as Record<string, unknown>;
  const given = Object.entries(args).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return [typeof verb === "string" ? verb : JSON.stringify(verb), ...given].join(" ");
}

export function describeProposal(row: LedgerRow): string {
  const { steps, statements, data, text } = proposedIn(row);
  if (text !== undefined) return oneLine(text, 100);
  const parts = steps?.map(describeStep) ?? statements?.map((each) => `"${each.text}"`) ?? linesOfData(data);
  return oneLine(parts.join("; ") || "nothing", 200);
}

const sum = (counts: Partial<Record<string, number>>): number =>
  Object.values(counts).reduce<number>((a, b = 0) => a + b, 0);

/** What to look at before trusting a run's figures. Refusals are of proposals, of steps when due, and of habits. */
export function troublesOf({
  minds,
  verdicts,
  steps,
  defaults,
}: Pick<Summary, "minds" | "verdicts" | "steps" | "defaults">): Record<"faults" | "refusals" | "defaults", number> {
  const refusals = sum(verdicts.refused) + sum(steps.refusedWhenDue) + sum(steps.refusedHabits);
  return { faults: sum(minds?.faults ?? {}), refusals, defaults };
}

function breakdown(counts: Partial<Record<string, number>>): string {
  const parts = Object.entries(counts)
    .filter(([, count]) => count)
    .sort(([, a = 0], [, b = 0]) => b - a);
  return (
    figure(sum(counts)) +
    (parts.length > 0 ? ` (${parts.map(([name, count = 0]) => `${name} ${figure(count)}`).join(", ")})` : "")
  );
}

export function describeSummary(summary: Summary): string[] {
  const { steps, minds, verdicts, ticks, seconds } = summary;
  const pace = ticks > 0 && seconds > 0 ? `, ${figure(ticks / seconds)} a second` : "";
  const onHabit = steps.bodyTicks > 0 ? figure(100 * (1 - sum(steps.plannedTicks) / steps.bodyTicks)) : "0";
  const server = minds?.server && minds.server.chatCalls + minds.server.embedCalls > 0 && minds.server;
  const estimate = minds?.estimated
    ? `; an estimate, as the server gave no count for ${figure(minds.estimated)} of the requests`
    : "";
  const { retries = 0, waitedSeconds = 0, cached = 0, paid } = minds?.server ?? {};
  const costs = [
    minds?.cost !== undefined && `${money(minds.cost)} for these tokens`,
    paid !== undefined && `${money(paid)} paid now`,
  ].filter(Boolean);
  const rows = [
    ["run", `${summary.run}, digest ${summary.digest}`],
    ["ticks", `${figure(ticks)} in ${figure(seconds)} s${pace}`],
    summary.outcome !== undefined && ["outcome", summary.outcome],
    ["bodies", `${figure(summary.alive)} alive, with ${figure(summary.rows)} memory rows`],
    ...Object.entries(summary.measures)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, value]) => [name, figure(value)]),
    [
      "verdicts",
      `${verdicts.accepted} accepted, refused ${breakdown(verdicts.refused)}; steps refused when due ${breakdown(steps.refusedWhenDue)}`,
    ],
    (minds || summary.defaults > 0) && ["defaults", `${summary.defaults} questions got no acceptable answer`],
    ["on habit", `${onHabit}% of body-ticks; planned ticks ${breakdown(steps.plannedTicks)}`],
    steps.lastRefusedHabit !== undefined && [
      "habits",
      `refused ${breakdown(steps.refusedHabits)}; the last was ${steps.lastRefusedHabit}`,
    ],
    minds && [
      "requests",
      `${minds.requests} asked, ${minds.landings} landed, ${minds.usable} usable, ${minds.drops} dropped, ${minds.served} bodies served; faults ${breakdown(minds.faults)}`,
    ],
    retries > 0 && ["retries", `${figure(retries)} failed calls were made again`],
    waitedSeconds > 0 && ["waits", `${figure(waitedSeconds)} s, for rate limits or to try again`],
    minds && ["tokens", `${figure(minds.tokensIn)} in, ${figure(minds.tokensOut)} out${estimate}`],
    cached > 0 && ["cache", `answered ${figure(cached)} calls`],
    costs.length > 0 && ["cost", costs.join("; ")],
    minds?.budgetSpent && ["budget", "spent, and from then on no model was asked"],
    server && [
      "server",
      `${figure(server.seconds)} s in ${server.chatCalls} chat and ${server.embedCalls} embedding calls; ${server.loads} loads, ${server.evictions} of them after an eviction`,
    ],
  ];
  return table(rows.filter((row): row is string[] => Array.isArray(row)));
}

/** As much of a text as fits, from shortly before where it first differs from `other`. */
export function excerpt(text: string, other: string, width: number): string {
  const letters = Array.from(text);
  const others = Array.from(other);
  const alike = letters.findIndex((letter, i) => letter !== others[i]);
  const start = (alike < 0 ? letters.length : alike) - width / 2;
  return oneLine(start > 0 && text !== other ? `…${letters.slice(start).join("")}` : text, width);
}

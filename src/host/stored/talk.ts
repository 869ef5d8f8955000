// What was said in a stored run, and what its bodies hold to be so: as tables, and as a transcript to read.
import { z } from "zod";
import { onTheClock } from "../../console/data-lines.js";
import { figure, printable } from "../../console/wording.js";
import { Conversations, LineData, listenerOf } from "../../minds/conversations.js";
import { wordsOf } from "../../minds/memory.js";
import { Note, type WorldDescription } from "../../protocol/world-messages.js";
import type { RunState } from "../../run/state.js";
import type { Db } from "../../store/database/db.js";
import { momentAt } from "../../store/history.js";
import type { RunRecord } from "../../store/runs.js";
import { select } from "../../store/sql.js";
import { pagesOf } from "../../store/tables.js";
import type { Launcher } from "../launcher.js";
import { Rewind } from "./rewind.js";

interface StoredRow {
  tick: number;
  body: number;
  text: string;
  about: string;
  said_by?: number;
  data?: string;
}

interface Line {
  tick: number;
  conversation: number | undefined;
  speaker: string;
  listener: string | undefined;
  words: string;
  about: string | undefined;
  /** All who have a row of it, but for its speaker. */
  heard_by: string[];
}

export const LINE_COLUMNS = ["tick", "conversation", "speaker", "listener", "words", "about", "heard_by"];
// prettier-ignore
export const NOTE_COLUMNS = [
  "body", "name", "topic", "text", "place", "at", "ticks", "going", "reason", "since", "told_by", "origin", "overheard", "conversation",
];

const Decision = z.object({ reason: z.string() });

async function namesIn(db: Db, run: string): Promise<(body: number) => string> {
  const names = new Map<unknown, string>();
  for await (const page of pagesOf(db, run, "bodies")) for (const { id, name } of page) names.set(id, name as string);
  return (body) => names.get(body) ?? `body ${body}`;
}

function rowsWhere(db: Db, run: string, where: string): AsyncGenerator<StoredRow[]> {
  const columns = ["id", "tick", "body", "text", "about", "said_by", "data"];
  return pagesOf(db, run, "memories", columns, { sql: where });
}

/** Each who heard a line has a row of it, and those rows stand together. */
export async function* linesOf(db: Db, run: string): AsyncGenerator<Line[]> {
  const nameOf = await namesIn(db, run);
  let open: { row: StoredRow; line: Line; bodies: Set<number> } | undefined;
  for await (const page of rowsWhere(db, run, "said_by is not null")) {
    const whole: Line[] = [];
    for (const row of page) {
      const { tick, body, text, said_by } = row;
      const isSame = open?.row.tick === tick && open.row.said_by === said_by && open.row.text === text;
      if (!open || !isSame || open.bodies.has(body)) {
        if (open) whole.push(open.line);
        const { conversation, about } = LineData.parse(JSON.parse(row.data ?? "{}"));
        const words = wordsOf(row);
        const to = listenerOf({ text, about: JSON.parse(row.about) as number[] });
        const listener = to === undefined ? undefined : nameOf(to);
        const line = { tick, conversation, speaker: nameOf(said_by!), listener, words, about, heard_by: [] };
        open = { row, line, bodies: new Set() };
      }
      open.bodies.add(body);
      if (body !== said_by) open.line.heard_by.push(nameOf(body));
    }
    yield whole;
  }
  if (open) yield [open.line];
}

async function atItsEnd<T>(
  launcher: Launcher,
  record: RunRecord,
  look: (runState: RunState) => Promise<T>,
): Promise<T> {
  const rewind = new Rewind(launcher, record);
  try {
    return await look(
      (await rewind.seek(await momentAt(launcher.parts.db, record.run, record.tick, "after"))).runState,
    );
  } finally {
    await rewind.close();
  }
}

/** The notes that the living hold at the run's last tick. */
export async function* notesOf(launcher: Launcher, record: RunRecord): AsyncGenerator<object[]> {
  const { db } = launcher.parts;
  // Every note begins as one of these, so most runs need not be started again to find that they have none.
  const sql = `select 1 as found where exists (select 1 from memories where run = ? and event = 'note')
    or exists (select 1 from proposals where run = ? and kind = 'note')`;
  if ((await select(db, sql, record.run, record.run)).length === 0) return;
  const nameOf = await namesIn(db, record.run);
  const named = (body: number | undefined): string | undefined => (body === undefined ? undefined : nameOf(body));
  yield atItsEnd(launcher, record, async (runState) => {
    const rows = [];
    for (const { id, name, alive } of runState.members.values()) {
      for (const note of alive ? await runState.call("notes", [id], z.array(Note)) : [])
        rows.push({ ...note, body: id, name, told_by: named(note.from), origin: named(note.origin) });
    }
    return rows;
  });
}

function timeOf({ calendar }: WorldDescription, tick: number): string {
  if (!calendar) return `Tick ${figure(tick)}`;
  const minutes = Math.floor(((tick - calendar.first_midnight) * 1440) / calendar.day_ticks);
  return `Day ${Math.floor(minutes / 1440) + 1}, ${onTheClock((minutes % 1440) / 60)} (tick ${figure(tick)})`;
}

async function conversationsOf(db: Db, run: string, silenceTicks: number): Promise<Line[][]> {
  const conversations = new Conversations<Line>(silenceTicks);
  for await (const page of linesOf(db, run)) for (const line of page) conversations.add(line);
  return conversations.all;
}

function told(lines: Line[]): string[] {
  const talkers = new Set(lines.flatMap(({ speaker, listener }) => (listener ? [speaker, listener] : speaker)));
  const hearers = new Set(lines.flatMap(({ heard_by }) => heard_by).filter((name) => !talkers.has(name)));
  return [
    [...talkers].join(" and "),
    ...lines.map(
      ({ speaker, words, about }) => `  ${speaker}: ${words}${about === undefined ? "" : `  [about ${about}]`}`,
    ),
    ...(hearers.size > 0 ? [`  Heard by ${[...hearers].join(", ")}.`] : []),
  ];
}

/** Each conversation whole, and each decision whether to go somewhere, in the order that they began. */
export async function* readableTranscript(launcher: Launcher, record: RunRecord): AsyncGenerator<string> {
  const { db } = launcher.parts;
  const world = await atItsEnd(launcher, record, async (runState) => runState.world);
  const conversations = await conversationsOf(db, record.run, world.seam.fresh_ticks);
  const entries = conversations.map((lines) => ({ tick: lines[0]!.tick, lines: told(lines) }));
  for await (const page of rowsWhere(db, record.run, "event = 'decision' and kind = 'did'")) {
    for (const { tick, text, data } of page) {
      const reason = Decision.safeParse(JSON.parse(data ?? "{}")).data?.reason;
      entries.push({ tick, lines: reason === undefined ? [text] : [text, `  "${reason}"`] });
    }
  }
  const silence = conversations.length === 0 ? " No one spoke." : "";
  yield printable(
    `${record.world}, seed ${record.seed}: run ${record.run}, to tick ${figure(record.tick)}.${silence}\n\n`,
  );
  for (const { tick, lines } of entries.sort((a, b) => a.tick - b.tick))
    yield printable(`${timeOf(world, tick)}: ${lines.join("\n")}\n\n`);
}

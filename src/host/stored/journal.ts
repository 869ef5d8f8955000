// A run that asks minds keeps a tape of them in the store, whether or not it also records one to a file.
import { parseTape, type Tape, type TapeHeader, type TapeWriter } from "../../models/tape.js";
import type { Db } from "../../store/database/db.js";
import type { Past } from "../../run/save.js";
import { tapeSince, vectorsOf } from "../../store/history.js";
import type { RunLog } from "../../store/run-log.js";

/** Each answer is committed as it lands, so that no kill can lose one. `stored` is what the store holds already. */
export function logWriter(
  log: RunLog,
  model: string,
  stored: Tape | undefined,
  file: TapeWriter | undefined,
): TapeWriter {
  return {
    write(record) {
      file?.write(record);
      if (record.type === "vector") {
        if (!stored?.vectors.has(record.text)) log.vector(model, record.text, Buffer.from(record.vector, "base64"));
      } else if (record.type !== "input" && record.type !== "end") log.tape(record);
    },
    flush: () => log.commit(),
    close: (isWhole) => file?.close(isWhole),
  };
}

/** The tick of the oldest request that has yet to land. */
export function oldestAsking(past: Past | undefined, tick: number): number {
  return Math.min(tick, ...(past?.scheduler?.pending.map((asking) => asking.tick) ?? []));
}

async function tapeFrom(db: Db, run: string, header: TapeHeader, records: string[]): Promise<Tape> {
  const tape = parseTape(`the tape of run ${run}`, [JSON.stringify(header), ...records].join("\n"));
  const model = header.models?.embedding?.name;
  return { ...tape, lastTick: Infinity, vectors: model === undefined ? tape.vectors : await vectorsOf(db, run, model) };
}

/** What took effect from tick `since` to before tick `until`, for replaying. */
export async function pastTape(db: Db, run: string, header: TapeHeader, since: number, until: number): Promise<Tape> {
  const rows = (await tapeSince(db, run, since)).filter(({ tick, spare }) => tick < until && !spare);
  return tapeFrom(
    db,
    run,
    header,
    rows.map(({ record }) => record),
  );
}

/** The answers that landed at `tick` or later: in a stretch that was cut short, or in a fork's parent. */
export async function spareTape(db: Db, run: string, header: TapeHeader, since: number, tick: number): Promise<Tape> {
  const [asks, records] = [new Map<number, object>(), [] as string[]];
  for (const row of await tapeSince(db, run, since)) {
    const record = JSON.parse(row.record) as { type: string; seq: number };
    if (record.type === "ask") asks.set(record.seq, record);
    if (record.type !== "landing" || row.tick < tick || !asks.has(record.seq)) continue;
    // Several takes may have used one number, so each pair gets a new one.
    const seq = records.length / 2;
    records.push(JSON.stringify({ ...asks.get(record.seq), seq }), JSON.stringify({ ...record, seq }));
  }
  return tapeFrom(db, run, header, records);
}

// A run that asks minds keeps a tape of them in the store, whether or not it also records one to a file.
import { type Ask, parseTape, type Tape, type TapeHeader } from "../models/tape.js";
import { Live, type LiveOptions, type TapeWriter } from "../minds/tape/live.js";
import type { Passage } from "../minds/tape/source.js";
import type { Db } from "../store/database/db.js";
import type { Past } from "../run/save.js";
import { tapeSince, vectorsOf } from "../store/history.js";
import type { RunLog } from "../store/run-log.js";

function logWriter(log: RunLog, model: string, logged: Set<string>, file: TapeWriter | undefined): TapeWriter {
  return {
    write(record) {
      file?.write(record);
      if (record.type === "vector") {
        if (!logged.has(record.text)) log.vector(model, record.text, Buffer.from(record.vector, "base64"));
      } else if (record.type !== "input" && record.type !== "end") log.tape(record);
    },
    close: (isWhole) => file?.close(isWhole),
  };
}

/** Each answer is committed as it lands, before it takes effect, so that no kill can lose one. */
export class LoggedLive extends Live {
  /** `stored` is what the store holds of this run already. */
  constructor(
    options: LiveOptions,
    readonly log: RunLog,
    stored: Tape | undefined,
  ) {
    const model = options.models?.embedding?.name ?? "";
    const writer = logWriter(log, model, new Set(stored?.vectors.keys()), options.writer);
    super({ ...options, writer, earlier: [...(options.earlier ?? []), ...(stored ? [stored] : [])] });
  }

  override open(ask: Ask): Passage {
    const passage = super.open(ask);
    const landed = async (tick: number): Promise<void> => {
      await passage.landed(tick);
      await this.log.commit();
    };
    return { ...passage, landed };
  }
}

/** The tick of the oldest request that has yet to land. */
export function oldestAsking(past: Past | undefined, tick: number): number {
  return Math.min(tick, ...(past?.scheduler?.errands.map(({ asking }) => asking.tick) ?? []));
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

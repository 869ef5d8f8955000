// The answers and vectors of all runs, by what was asked. Each row goes when the run that paid for it is removed.
import { createHash } from "node:crypto";
import type { Cache } from "../../models/cache.js";
import type { ChatAnswer, ChatCall } from "../../models/server.js";
import { vectorFrom, vectorText } from "../../models/tape.js";
import type { Db } from "../../store/database/db.js";
import { marksFor, select, statement, write } from "../../store/sql.js";

const KEYS_IN_A_QUERY = 500;

const keyOf = (...parts: unknown[]): string => createHash("sha256").update(JSON.stringify(parts)).digest("base64url");

/** A sampled answer belongs to its seed. Any other serves every seed. */
function keysOf(model: string, call: ChatCall): { sampled: string; unsampled: string } {
  const { messages, schema, maxTokens, contextTokens, temperature, withLogprob, seed } = call;
  const texts = messages.map(({ role, content }) => [role, content]);
  const unsampled = keyOf(model, texts, schema, maxTokens, contextTokens, temperature, withLogprob ?? false);
  return { sampled: keyOf(unsampled, seed), unsampled };
}

/** A host's cache. Its runs share a call that is still under way, too. */
export class StoredCache {
  readonly #underWay = new Map<string, Promise<ChatAnswer>>();

  constructor(readonly db: Db) {}

  /** A run that is not in lockstep adds its answers and takes none, since their timing is a part of it. */
  of(run: string, isLockstep: boolean): Cache {
    return {
      answer: (model, call, ask) => {
        const keys = keysOf(model, call);
        const askAndKeep = async (): Promise<ChatAnswer> => {
          const answer = await ask();
          const key = call.temperature > 0 || answer.isSampled ? keys.sampled : keys.unsampled;
          await this.#keep(run, [[key, JSON.stringify(answer)]]);
          return answer;
        };
        return isLockstep
          ? this.#once(call.temperature > 0 ? keys.sampled : keys.unsampled, keys, askAndKeep)
          : askAndKeep();
      },
      forget: (model, call) =>
        write(this.db, [statement("delete from cache where id in (?, ?)", ...Object.values(keysOf(model, call)))]),
      vectors: async (model, texts) => {
        const found = await this.#find(texts.map((text) => keyOf(model, text)));
        return found.map((value) => (value === undefined ? undefined : vectorFrom(value)));
      },
      keepVectors: (model, vectors) =>
        this.#keep(
          run,
          vectors.map(([text, vector]) => [keyOf(model, text), vectorText(vector)]),
        ),
    };
  }

  /** Calls with the same `key` take turns, so that the later can find the answer of the earlier. */
  async #once(key: string, keys: ReturnType<typeof keysOf>, ask: () => Promise<ChatAnswer>): Promise<ChatAnswer> {
    // If the run that is asking fails or closes, the next one asks.
    while (this.#underWay.has(key)) await this.#underWay.get(key)!.catch(() => {});
    const answer = this.#find(Object.values(keys))
      .then(([sampled, kept = sampled]) => (kept === undefined ? ask() : (JSON.parse(kept) as ChatAnswer)))
      .finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, answer);
    return answer;
  }

  async #find(keys: string[]): Promise<(string | undefined)[]> {
    const found = new Map<string, string>();
    for (let at = 0; at < keys.length; at += KEYS_IN_A_QUERY) {
      const some = keys.slice(at, at + KEYS_IN_A_QUERY);
      const sql = `select id, value from cache where id in (${marksFor(some)})`;
      for (const { id, value } of await select<{ id: string; value: string }>(this.db, sql, ...some))
        found.set(id, value);
    }
    return keys.map((key) => found.get(key));
  }

  /** In order of key, so that two processes cannot each wait for a row of the other's. */
  #keep(run: string, entries: [key: string, value: string][]): Promise<void> {
    const sql = "insert into cache (id, run, value) values (?, ?, ?) on conflict do nothing";
    const sorted = entries.toSorted(([a], [b]) => (a < b ? -1 : 1));
    return write(
      this.db,
      sorted.map(([key, value]) => statement(sql, key, run, value)),
    );
  }
}

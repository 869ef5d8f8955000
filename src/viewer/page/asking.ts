// Hooks that keep a component supplied with an answer from the server.
import { useEffect, useState } from "preact/hooks";
import type { At } from "./protocol.js";
import { call, link, LinkLost, messageOf, type Name, type Params, type Result } from "./link.js";
import type { Pane, Query } from "./pane.js";

export interface Answer<T> {
  data?: T | undefined;
  error?: string | undefined;
}

/** Keeps the last answer on show while the line is down. */
function useAnswer<N extends Name>(method: N) {
  const [answer, setAnswer] = useState<Answer<Result<N>>>({});
  async function ask(params: Params<N>, isWanted: () => boolean): Promise<unknown> {
    const got = await call(method, params).then(
      (data) => ({ data }),
      (error: unknown) => (error instanceof LinkLost ? undefined : { error: messageOf(error) }),
    );
    if (got && isWanted()) setAnswer(got);
    return got && "data" in got ? got.data : undefined;
  }
  return [answer, ask] as const;
}

/** Follows a pane from tick to tick. */
export function usePanel<N extends Name>(pane: Pane, method: N, params: Omit<Params<N>, keyof At>): Answer<Result<N>> {
  const [answer, ask] = useAnswer(method);
  useEffect(() => {
    const query: Query = { ask: (at) => ask({ ...params, ...at } as Params<N>, () => pane.queries.has(query)) };
    pane.queries.add(query);
    return () => void pane.queries.delete(query);
  }, [pane, JSON.stringify(params), link.value]);
  return answer;
}

/** Asks once, or again and again with a rest between. With no parameters it asks nothing. */
export function useCall<N extends Name>(method: N, params: Params<N> | undefined, restMs?: number): Answer<Result<N>> {
  const [answer, ask] = useAnswer(method);
  useEffect(() => {
    let [isWanted, timer] = [true, 0];
    async function round(): Promise<void> {
      if (params && !(document.hidden && timer)) await ask(params, () => isWanted);
      if (isWanted && restMs !== undefined) timer = window.setTimeout(() => void round(), restMs);
    }
    void round();
    return () => ((isWanted = false), clearTimeout(timer));
  }, [JSON.stringify(params), restMs, link.value]);
  return params ? answer : {};
}

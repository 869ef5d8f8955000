// Choosing a run to stand beside this one, and saying where the two part.
import { useState } from "preact/hooks";
import { useCall } from "../asking.js";
import type { Playhead } from "../playhead.js";
import { change } from "../route.js";
import { counted, dated, figure, paramsText, sentence, shortId } from "../words.js";
import { Dialog, Empty, Pending, SearchBox } from "./controls.js";
import { Paging } from "./paging.js";

export function ComparePicker({ run, world, onClose }: { run: string; world: string; onClose: () => void }) {
  const [query, setQuery] = useState<{ search: string; before?: string | undefined }>({ search: world });
  const [{ search, before }, answer] = [query, useCall("runs", query)];
  const { items, hasMore } = answer.data ?? {};
  const others = items?.filter((each) => each.run !== run);
  return (
    <Dialog title="Compare with" onClose={onClose}>
      <SearchBox label="Find a run" value={search} onInput={(search) => setQuery({ search })} />
      {!others && <Pending answer={answer} />}
      {others?.length === 0 && (
        <Empty>No other run is found. Fork this one, or restart it with another parameter.</Empty>
      )}
      <ul class="rows">
        {others?.map((other) => (
          <li key={other.run}>
            <button
              type="button"
              disabled={other.status === "queued"}
              onClick={() => (change({ beside: other.run, focus: undefined }), onClose())}
            >
              <span class="grow">
                <strong>{other.world}</strong> <code>{shortId(other.run)}</code>
                <small>
                  {[`seed ${other.seed}`, paramsText(other.params), dated(other.startedAt)].filter(Boolean).join(" · ")}
                </small>
              </span>
              <span class="faint">{other.status === "queued" ? "queued" : counted(other.tick, "tick")}</span>
            </button>
          </li>
        ))}
      </ul>
      <Paging
        before={before}
        next={hasMore ? items!.at(-1)!.run : undefined}
        onTurn={(before) => setQuery({ search, before })}
      />
    </Dialog>
  );
}

export function Parting({ playhead, other }: { playhead: Playhead; other: string }) {
  const [askings, setAskings] = useState(0);
  const ask = (): void => setAskings(askings + 1);
  return (
    <div class="parting" role="status">
      {askings === 0 ? (
        <button type="button" class="link" onClick={ask}>
          Find where they part
        </button>
      ) : (
        <Difference key={askings} playhead={playhead} other={other} askAgain={ask} />
      )}
    </div>
  );
}

function Difference({ playhead, other, askAgain }: { playhead: Playhead; other: string; askAgain: () => void }) {
  const { data, error } = useCall("diff", { a: playhead.run, b: other });
  if (!data) return sentence(error ?? "Replaying both…");
  if (data.tick === undefined)
    return (
      <>
        <span>They are alike at every tick up to {figure(data.to)}.</span>
        {(playhead.pane.frame.value?.last ?? 0) > data.to && (
          <button type="button" class="link" onClick={askAgain}>
            Look again
          </button>
        )}
      </>
    );
  const { tick, stateTick = tick, values, more, tables } = data;
  const seeking = (to: number, text: string) => (
    <button type="button" class="link" onClick={() => playhead.seek(to)}>
      {text}
    </button>
  );
  // Runs that part in the course of a tick have unlike rows in it, and unlike values only at the next.
  const isLater = stateTick !== tick;
  return (
    <>
      <span>
        {seeking(tick, `They part at tick ${figure(tick)}`)}
        {(isLater || values.length === 0) && ` in their ${tables.join(" and ")}`}
      </span>
      {isLater && values.length > 0 && seeking(stateTick, `At tick ${figure(stateTick)}:`)}
      {values.map(({ path, a, b }) => (
        <span key={path}>
          <code>{path}</code> {a} <span class="faint">against</span> {b}
        </span>
      ))}
      {more > 0 && (
        <span class="faint">
          and {counted(more, "more value")}, which <code>moonvale diff --json</code> lists
        </span>
      )}
    </>
  );
}

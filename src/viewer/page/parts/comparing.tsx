// Choosing a run to stand beside this one, and saying where the two part.
import { useState } from "preact/hooks";
import { useCall } from "../asking.js";
import type { Playhead } from "../playhead.js";
import { change } from "../route.js";
import { counted, dated, figure, paramsText, sentence, shortId } from "../words.js";
import { Dialog, Empty, Pending } from "./controls.js";

export function ComparePicker({ run, world, onClose }: { run: string; world: string; onClose: () => void }) {
  const answer = useCall("runs", {});
  const others = answer.data?.runs
    .filter((each) => each.run !== run && each.status !== "queued")
    .sort((a, b) => Number(b.world === world) - Number(a.world === world));
  return (
    <Dialog title="Compare with" onClose={onClose}>
      {!others && <Pending answer={answer} />}
      {others?.length === 0 && (
        <Empty>There is no other run yet. Fork this one, or restart it with another parameter.</Empty>
      )}
      <ul class="rows">
        {others?.map((other) => (
          <li key={other.run}>
            <button type="button" onClick={() => (change({ beside: other.run, focus: undefined }), onClose())}>
              <span class="grow">
                <strong>{other.world}</strong> <code>{shortId(other.run)}</code>
                <small>
                  {[`seed ${other.seed}`, paramsText(other.params), dated(other.startedAt)].filter(Boolean).join(" · ")}
                </small>
              </span>
              <span class="faint">{counted(other.tick, "tick")}</span>
            </button>
          </li>
        ))}
      </ul>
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
  return (
    <>
      <button type="button" class="link" onClick={() => playhead.seek(data.tick!)}>
        They part at tick {figure(data.tick)}
      </button>
      {data.values.slice(0, 3).map(({ path, a, b }) => (
        <span key={path}>
          <code>{path}</code> {a} <span class="faint">against</span> {b}
        </span>
      ))}
      {data.values.length === 0 && <span>in their {data.tables.join(" and ")}</span>}
    </>
  );
}

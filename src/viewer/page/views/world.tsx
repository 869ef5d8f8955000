import { computed } from "@preact/signals";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useCall } from "../asking.js";
import { useKeys } from "../keys.js";
import { Pane } from "../pane.js";
import { Side } from "../panels/side.js";
import { ComparePicker, Parting } from "../parts/comparing.js";
import { NewRun } from "../parts/new-run.js";
import { Timeline, type Undertaking } from "../parts/timeline.js";
import { Playhead } from "../playhead.js";
import { amend, route, wholeOf } from "../route.js";
import { Camera } from "../viewport/camera.js";
import { PlayerForm } from "../viewport/player-form.js";
import { Viewport } from "../viewport/viewport.js";

const [besideRun, focus] = [computed(() => route.value.beside), computed(() => route.value.focus)];

function usePanes(run: string, beside: string | undefined): [Playhead, Pane | undefined] {
  const playhead = useMemo(() => new Playhead(run), [run]);
  const other = useMemo(() => (beside ? new Pane(beside, () => playhead.tick) : undefined), [beside]);
  useEffect(() => () => playhead.pane.close(), [playhead]);
  useEffect(() => () => other?.close(), [other]);
  return [playhead, other];
}

/** Moves on to the run that a saved file starts. Someone who opens this run afterwards has asked for this one. */
function followSuccessor(pane: Pane): () => void {
  let wasWithout = false;
  return pane.frame.subscribe((frame) => {
    if (wasWithout && frame?.successor) amend({ run: frame.successor, tick: undefined, decision: undefined });
    wasWithout = frame !== undefined && !frame.successor;
  });
}

/** An address may have "last" or the start of an id, but only by its whole id is a run known to be live. */
function useWholeId(run: string): void {
  const whole = useCall("record", { run }).data?.run;
  useEffect(() => {
    if (whole !== undefined && whole !== run) amend({ run: whole });
  }, [whole]);
}

export function World({ run }: { run: string }) {
  const [playhead, other] = usePanes(run, besideRun.value);
  const [{ pane }, camera] = [playhead, useMemo(() => new Camera(), [])];
  const [undertaking, open] = useState<Undertaking>();
  const [focused, name] = [other && focus.value ? other : pane, pane.setting.value?.world.name];
  const close = (): void => open(undefined);

  useWholeId(run);
  useEffect(() => followSuccessor(pane), [pane]);
  useEffect(() => {
    document.title = name ? `${name} · Moonvale` : "Moonvale";
    return () => void (document.title = "Moonvale");
  }, [name]);

  function chooseBody(by: number): void {
    const ids = focused.picture.peek()?.scene.bodies.ids ?? [];
    const index = ids.indexOf(wholeOf(route.peek().body) ?? 0);
    const id = ids.at(index < 0 ? Math.min(0, by) : (index + by) % ids.length);
    if (id !== undefined) amend({ tab: "bodies", body: String(id) });
  }
  useKeys({
    "[": () => chooseBody(-1),
    "]": () => chooseBody(1),
    "+": () => camera.zoomBy(1.4),
    "=": () => camera.zoomBy(1.4),
    "-": () => camera.zoomBy(1 / 1.4),
    "0": () => camera.fit(),
    Escape: () => amend({ body: undefined, decision: undefined }),
  });

  return (
    <main class="world">
      <div class="scene">
        <div class={`viewports ${other ? "two" : ""}`}>
          <Viewport
            pane={pane}
            camera={camera}
            playhead={playhead}
            open={open}
            side={other && "A"}
            isFocused={focused === pane}
          />
          {other && <Viewport key={other.run} pane={other} camera={camera} side="B" isFocused={focused === other} />}
        </div>
        {other && <Parting key={other.run} playhead={playhead} other={other.run} />}
        <PlayerForm pane={pane} />
        <Timeline playhead={playhead} open={open} />
      </div>
      {focused.setting.value && <Side key={focused.run} pane={focused} playhead={playhead} other={other} />}
      {name !== undefined && undertaking === "compare" && <ComparePicker run={run} world={name} onClose={close} />}
      {name !== undefined && undertaking && undertaking !== "compare" && (
        <NewRun pane={pane} what={undertaking} onClose={close} />
      )}
    </main>
  );
}

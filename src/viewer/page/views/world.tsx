import { computed } from "@preact/signals";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useKeys } from "../keys.js";
import { Pane } from "../pane.js";
import { Side } from "../panels/side.js";
import { ComparePicker, Parting } from "../parts/comparing.js";
import { NewRun } from "../parts/new-run.js";
import { Timeline, type Undertaking } from "../parts/timeline.js";
import { Playhead } from "../playhead.js";
import { amend, route, wholeOf } from "../route.js";
import { Camera } from "../stage/camera.js";
import { Part } from "../stage/part.js";
import { Stage } from "../stage/stage.js";

const [besideRun, focus] = [computed(() => route.value.beside), computed(() => route.value.focus)];

function usePanes(run: string, beside: string | undefined): [Playhead, Pane | undefined] {
  const playhead = useMemo(() => new Playhead(run), [run]);
  const other = useMemo(() => (beside ? new Pane(beside, () => playhead.tick) : undefined), [beside]);
  useEffect(() => () => playhead.pane.close(), [playhead]);
  useEffect(() => () => other?.close(), [other]);
  return [playhead, other];
}

export function World({ run }: { run: string }) {
  const [playhead, other] = usePanes(run, besideRun.value);
  const [{ pane }, camera] = [playhead, useMemo(() => new Camera(), [])];
  const [undertaking, open] = useState<Undertaking>();
  const [focused, name] = [other && focus.value ? other : pane, pane.setting.value?.world.name];
  const successor = useMemo(() => computed(() => pane.frame.value?.successor), [pane]).value;
  const close = (): void => open(undefined);

  useEffect(() => {
    if (successor) amend({ run: successor, tick: undefined, decision: undefined });
  }, [successor]);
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
        <div class={`stages ${other ? "two" : ""}`}>
          <Stage
            pane={pane}
            camera={camera}
            playhead={playhead}
            open={open}
            side={other && "A"}
            isFocused={focused === pane}
          />
          {other && <Stage key={other.run} pane={other} camera={camera} side="B" isFocused={focused === other} />}
        </div>
        {other && <Parting key={other.run} playhead={playhead} other={other.run} />}
        <Part pane={pane} />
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

import { Maximize, Minus, Plus } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { press, useKeys } from "../keys.js";
import { order } from "../link.js";
import type { Pane } from "../pane.js";
import { IconButton } from "../parts/controls.js";
import { counted, figure } from "../words.js";
import type { Camera } from "./camera.js";
import { listenForGestures } from "./gestures.js";
import { Legend } from "./legend.js";
import { Painter } from "./painter.js";
import { placeAt } from "./places.js";
import { thingsIn } from "./things.js";

const MOST_BUBBLES = 5;
const PAN_PX = 60;

interface Props {
  pane: Pane;
  camera: Camera;
  /** Whether a tap on the ground walks your body there. */
  walks: boolean;
  choose: (body: number) => void;
}

function Bubbles({ pane }: { pane: Pane }) {
  const [{ live, isPresent }, { speech }] = [pane.frame.value!, pane.picture.value!];
  const drafts = isPresent ? (live?.drafts ?? []) : [];
  const said = speech.filter(({ by }) => !drafts.some((draft) => draft.by === by));
  return [...drafts, ...said].slice(0, MOST_BUBBLES).map(({ by, name, to, words }, i) => (
    <p key={by} class={`bubble ${i < drafts.length ? "draft" : ""}`} data-body={by}>
      <small>
        <bdi>{name}</bdi>
        {to !== undefined && (
          <>
            {" "}
            to <bdi>{to}</bdi>
          </>
        )}
      </small>
      <span dir="auto">{words}</span>
    </p>
  ));
}

/** What is under the pointer, in words. */
function tipAt(painter: Painter, canvasX: number, canvasY: number): string {
  const [under, { pane, projection }] = [painter.under(canvasX, canvasY), painter];
  const { looks } = pane.setting.peek()!;
  const point =
    under &&
    projection?.pointOf(
      under.x,
      under.y,
      looks.size.map(() => 0),
    );
  if (!under || !projection || !point) return "";
  const { mover } = under;
  const isHere = (at: number[]): boolean => {
    const { x, y } = projection.spotOf(at);
    return Math.max(Math.abs(x - under.x), Math.abs(y - under.y)) <= 0.5;
  };
  const names = [
    mover && (mover.name || `${looks.kinds[mover.kind]?.name} ${mover.id}`),
    ...thingsIn(pane.picture.peek()!)
      .filter(({ at }) => isHere(at))
      .map(({ name, state }) => (state ? `${name}: ${state}` : name)),
    placeAt(pane.setting.peek()!, point)?.name,
  ];
  const where = projection.layout
    ? []
    : (painter.pointOf(mover?.id) ?? point.filter((_, axis) => axis === projection.across || axis === projection.down));
  return [...new Set(names), where.map(figure).join(", ")].filter(Boolean).join(" · ");
}

export function WorldMap({ pane, camera, walks, choose }: Props) {
  const ground = useRef<HTMLCanvasElement>(null);
  const bodies = useRef<HTMLCanvasElement>(null);
  const bubbles = useRef<HTMLDivElement>(null);
  const [painter, { world, looks }] = [useMemo(() => new Painter(pane, camera), [pane]), pane.setting.value!];
  const [hidden, setHidden] = useState(
    () => new Set(looks.fields.filter((field) => field.hidden).map(({ name }) => name)),
  );
  const [tip, setTip] = useState("");
  painter.hiddenFields = hidden;

  function walkTo(aim: (from: number[]) => number[] | undefined): void {
    const from = walks ? painter.pointOf(pane.frame.peek()?.live?.you) : undefined;
    const to = from && aim(from);
    if (to) void order("walk", { run: pane.run, to }).then(pane.refresh);
  }
  const stride = (across: number, down: number) => (): void =>
    walkTo((from) =>
      from.map(
        (value, axis) =>
          value + (axis === painter.projection!.across ? across : axis === painter.projection!.down ? down : 0),
      ),
    );
  useKeys(
    walks && looks.type !== "graph" ? { w: stride(0, -1), a: stride(-1, 0), s: stride(0, 1), d: stride(1, 0) } : {},
  );

  useEffect(() => painter.start(ground.current!, bodies.current!, bubbles.current!), [painter]);
  const tap = useRef((_x: number, _y: number): void => {});
  tap.current = (canvasX, canvasY) => {
    const under = painter.under(canvasX, canvasY);
    if (under?.mover) choose(under.mover.id);
    else if (under) walkTo((from) => painter.projection!.pointOf(under.x, under.y, from));
  };
  useEffect(
    () =>
      listenForGestures(bodies.current!, painter, {
        tap: ({ x, y }) => tap.current(x, y),
        hover(at) {
          bodies.current!.style.cursor = at && painter.under(at.x, at.y)?.mover ? "pointer" : "";
          setTip(at ? tipAt(painter, at.x, at.y) : "");
        },
      }),
    [painter],
  );
  const pan = (across: number, down: number) => (): void =>
    camera.panBy(across * PAN_PX, down * PAN_PX, painter.placing);

  return (
    <div class="map">
      <canvas ref={ground} aria-hidden />
      <canvas
        ref={bodies}
        role="img"
        tabIndex={0}
        aria-label={`Map of ${world.name}, with ${counted(pane.picture.value!.scene.bodies.alive, "body", "bodies")}`}
        onKeyDown={(event) =>
          press(event, { ArrowLeft: pan(1, 0), ArrowRight: pan(-1, 0), ArrowUp: pan(0, 1), ArrowDown: pan(0, -1) })
        }
      />
      <div ref={bubbles} class="bubbles">
        <Bubbles pane={pane} />
      </div>
      <Legend pane={pane} camera={camera} hidden={hidden} setHidden={setHidden} />
      <div class="zoom">
        {tip && <span class="tip">{tip}</span>}
        <div class="floating">
          <IconButton icon={Minus} label="Zoom out" hint="−" onClick={() => camera.zoomBy(1 / 1.4, painter.placing)} />
          <IconButton icon={Plus} label="Zoom in" hint="+" onClick={() => camera.zoomBy(1.4, painter.placing)} />
          <IconButton icon={Maximize} label="Fit" hint="0" onClick={() => camera.fit()} />
        </div>
      </div>
    </div>
  );
}

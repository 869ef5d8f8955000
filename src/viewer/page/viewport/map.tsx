import { LocateFixed, Maximize, MessagesSquare, Minus, Plus } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Frame } from "../protocol.js";
import { press, useKeys } from "../keys.js";
import { link, LinkLost, messageOf, order } from "../link.js";
import type { Pane } from "../pane.js";
import { IconButton } from "../parts/controls.js";
import { route, wholeOf } from "../route.js";
import { counted } from "../words.js";
import type { Camera } from "./camera.js";
import { listenForGestures } from "./gestures.js";
import { Legend } from "./legend.js";
import { Painter } from "./painter.js";
import { drawTiles } from "./tiles.js";
import { tipAt } from "./tip.js";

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

function Following({ pane, camera }: Pick<Props, "pane" | "camera">) {
  const { follow, body } = route.value;
  const subject = (wholeOf(body) ?? wholeOf(follow) ?? pane.frame.value!.live?.you)?.toString();
  const toggle = (to: string | undefined) => ({
    "aria-pressed": to !== undefined && to === follow,
    disabled: to === undefined,
    onClick: () => camera.follow(to === follow ? undefined : to),
  });
  return (
    <div class="floating following">
      <IconButton icon={LocateFixed} label="Follow the chosen body" {...toggle(subject)} />
      {pane.setting.value!.world.verbs.some(({ speech }) => speech) && (
        <IconButton icon={MessagesSquare} label="Follow whoever speaks" {...toggle("story")} />
      )}
    </div>
  );
}

/** Hands the painter a Tiled map's own picture. Gives the reason, if that cannot be had. */
function useTiles(painter: Painter): string | undefined {
  const [{ pane }, [fault, setFault]] = [painter, useState<string>()];
  const { looks } = pane.setting.value!;
  useEffect(() => {
    let isWanted = true;
    const settle = (tiles?: OffscreenCanvas, why?: string): void => {
      if (!isWanted) return;
      painter.tiles = tiles;
      setFault(why);
    };
    const [width = 0, height = 0] = looks.size;
    if (!looks.tiles) settle();
    else
      drawTiles(pane, looks.tiles, { width, height }).then(settle, (error: unknown) => {
        if (!(error instanceof LinkLost)) settle(undefined, messageOf(error));
      });
    return () => void (isWanted = false);
  }, [painter, looks, link.value]);
  return fault;
}

/** Sends your body to a point, unless it is bound there already: a second order would start its step again. */
function useWalking(pane: Pane): (to: number[]) => void {
  // A frame knows of an order only if it came after the order's answer.
  const asked = useRef<{ to: number[]; answeredAt?: Frame | undefined }>();
  return (to) => {
    const [frame, last] = [pane.frame.peek(), asked.current];
    const bound = last && (last.answeredAt ?? frame) === frame ? last.to : frame?.live?.heading;
    if (Array.isArray(bound) && String(bound) === String(to)) return;
    const next: typeof last = (asked.current = { to });
    void order("walk", { run: pane.run, to }).then(() => {
      next.answeredAt = pane.frame.peek();
      pane.refresh();
    });
  };
}

export function WorldMap({ pane, camera, walks, choose }: Props) {
  const ground = useRef<HTMLCanvasElement>(null);
  const bodies = useRef<HTMLCanvasElement>(null);
  const bubbles = useRef<HTMLDivElement>(null);
  const [painter, { world, looks }] = [useMemo(() => new Painter(pane, camera), [pane]), pane.setting.value!];
  const [hidden, setHidden] = useState(
    () => new Set(looks.fields.filter((field) => field.hidden).map(({ name }) => name)),
  );
  const [pointer, setPointer] = useState<{ x: number; y: number }>();
  const [tilesFault, walk] = [useTiles(painter), useWalking(pane)];
  const tip = pointer && tipAt(painter, pointer.x, pointer.y);
  painter.hiddenFields = hidden;

  function walkTo(aim: (from: number[]) => number[] | undefined): void {
    const from = walks ? painter.pointOf(pane.frame.peek()?.live?.you) : undefined;
    const to = from && aim(from);
    if (to) walk(to);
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
        tap(at) {
          // A finger cannot hover.
          setPointer(at);
          tap.current(at.x, at.y);
        },
        hover(at) {
          bodies.current!.style.cursor = at && painter.under(at.x, at.y)?.mover ? "pointer" : "";
          setPointer(at);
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
      <Legend pane={pane} camera={camera} hidden={hidden} setHidden={setHidden} tilesFault={tilesFault} />
      <div class="zoom">
        {tip && <span class="tip">{tip}</span>}
        <Following pane={pane} camera={camera} />
        <div class="floating">
          <IconButton icon={Minus} label="Zoom out" hint="−" onClick={() => camera.zoomBy(1 / 1.4, painter.placing)} />
          <IconButton icon={Plus} label="Zoom in" hint="+" onClick={() => camera.zoomBy(1.4, painter.placing)} />
          <IconButton icon={Maximize} label="Fit" hint="0" onClick={() => camera.fit()} />
        </div>
      </div>
    </div>
  );
}

import { X } from "lucide-preact";
import type { Frame } from "../protocol.js";
import { timeOf } from "../calendar.js";
import { isExported } from "../exported.js";
import { link } from "../link.js";
import type { Pane } from "../pane.js";
import { IconButton, Tag } from "../parts/controls.js";
import type { Undertaking } from "../parts/timeline.js";
import type { Playhead } from "../playhead.js";
import { amend, change, route, showBody } from "../route.js";
import { figure, shortId } from "../words.js";
import type { Camera } from "./camera.js";
import { Curtain, Offer } from "./curtain.js";
import { WorldMap } from "./map.js";
import { Notices } from "./notices.js";
import { isReplaying, Join } from "./player-form.js";
import { Room } from "./room.js";

interface Props {
  pane: Pane;
  camera: Camera;
  /** Absent on the second of two viewports, which only follows the first. */
  playhead?: Playhead;
  open?: (what: Undertaking) => void;
  side: "A" | "B" | undefined;
  isFocused: boolean;
}

function Standing({ frame: { live, isPresent, tick, curtain } }: { frame: Frame }) {
  if (link.value === "lost") return <Tag tone="bad">offline</Tag>;
  if (!live || !isPresent) return <Tag>{live ? "the past" : isExported ? "exported" : "stored"}</Tag>;
  if (curtain === "offer") return <Tag>waiting for you</Tag>;
  if (live.isPaused) return <Tag tone="warn">paused</Tag>;
  if (live.question) return <Tag tone="accent">your turn</Tag>;
  return isReplaying(live, tick) ? <Tag tone="accent">recording</Tag> : <Tag tone="good">live</Tag>;
}

export function Viewport({ pane, camera, playhead, open, side, isFocused }: Props) {
  const [frame, setting] = [pane.frame.value, pane.setting.value];
  const focus = side === "B" ? "b" : undefined;
  const choose = (body: number): void => {
    const { ids, names } = pane.picture.peek()!.scene.bodies;
    showBody(body, names[ids.indexOf(body)] ?? "");
    amend({ focus });
  };
  const { live, isPresent, tick = 0 } = frame ?? {};
  const walks = !!(playhead && setting?.canWalk && isPresent && live?.isSteered && !isReplaying(live, tick));
  const closeSide = (): void =>
    change({ run: side === "A" ? route.peek().beside : route.peek().run, beside: undefined, focus: undefined });
  return (
    <section
      class={`viewport ${side && isFocused ? "focused" : ""}`}
      aria-label={side ? `Run ${side}` : "The world"}
      data-tick={frame?.tick}
    >
      {!side && frame?.curtain !== "offer" && setting?.world.about && <p class="about-world">{setting.world.about}</p>}
      <div class="view">
        {frame && setting && (
          <>
            <header>
              {side && (
                <button
                  type="button"
                  class={`side ${side}`}
                  aria-pressed={isFocused}
                  aria-label={`Show run ${side} in the panel`}
                  onClick={() => amend({ focus })}
                >
                  {side}
                </button>
              )}
              <h1 title={setting.world.about}>{setting.world.name}</h1>
              <code class="faint" title={pane.run}>
                {shortId(pane.run)}
              </code>
              <Standing frame={frame} />
              {playhead && live && !isPresent && (
                <button
                  type="button"
                  class="link"
                  title="Back to the present (L)"
                  onClick={() => playhead.seek(Infinity)}
                >
                  Go live
                </button>
              )}
              {side && <span class="faint">tick {figure(frame.tick)}</span>}
              <span class="faint">{timeOf(setting, frame.tick)}</span>
              {isExported && pane.picture.value!.scene.tick !== frame.tick && (
                <span class="faint">drawn at tick {figure(pane.picture.value!.scene.tick)}</span>
              )}
              {side && <IconButton icon={X} label={`Close run ${side}`} onClick={closeSide} />}
            </header>
            {frame.curtain === "offer" ? (
              <Offer pane={pane} />
            ) : setting.looks.type === "aspatial" ? (
              <Room pane={pane} choose={choose} />
            ) : (
              <WorldMap pane={pane} camera={camera} walks={walks} choose={choose} />
            )}
          </>
        )}
        {!frame && !pane.error.value && <p class="empty late">Loading…</p>}
      </div>
      <Notices pane={pane} playhead={playhead} />
      {open && !isExported && <Join pane={pane} takeOver={() => open("take over")} />}
      {open && <Curtain pane={pane} />}
    </section>
  );
}

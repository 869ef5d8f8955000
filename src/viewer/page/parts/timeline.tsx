import { Columns2, GitFork, Pause, Play, RotateCcw, StepBack, StepForward } from "lucide-preact";
import { isExported } from "../exported.js";
import { useKeys } from "../keys.js";
import { type Playhead, SPEEDS } from "../playhead.js";
import { figure } from "../words.js";
import { IconButton } from "./controls.js";
import { Track } from "./track.js";

export type Undertaking = "fork" | "restart" | "compare" | "take over";

export function Timeline({ playhead, open }: { playhead: Playhead; open: (what: Undertaking) => void }) {
  const { tick, speed, isPlaying, isDriven, endOf } = playhead;
  const { first = 0, last = 0, live, isPresent } = playhead.pane.frame.value ?? {};
  const shift = (by: number): void => playhead.setSpeed(SPEEDS[SPEEDS.indexOf(speed) + by] ?? speed);
  useKeys({
    " ": () => playhead.toggle(),
    ",": () => playhead.step(-1),
    ".": () => playhead.step(1),
    "<": () => shift(-1),
    ">": () => shift(1),
    l: () => playhead.seek(Infinity),
    ...(!isExported && { f: () => open("fork"), r: () => open("restart") }),
  });

  return (
    <div class="timeline" role="group" aria-label="Time">
      <div class="transport">
        <IconButton
          icon={StepBack}
          label="Step back"
          hint=","
          disabled={tick <= first}
          onClick={() => playhead.step(-1)}
        />
        <IconButton
          class="primary round"
          icon={isPlaying ? Pause : Play}
          label={isPlaying ? "Pause" : "Play"}
          hint="Space"
          disabled={isDriven}
          onClick={() => playhead.toggle()}
        />
        <IconButton
          icon={StepForward}
          label="Step"
          hint="."
          disabled={isDriven || (!live && tick >= last)}
          onClick={() => playhead.step(1)}
        />
        <select
          aria-label="Speed"
          value={speed}
          disabled={isDriven}
          onChange={(event) => playhead.setSpeed(Number(event.currentTarget.value))}
        >
          {SPEEDS.map((each) => (
            <option key={each} value={each}>
              {each === 0 ? "Max" : `${each}×`}
            </option>
          ))}
        </select>
      </div>
      <div class="track">
        <Track playhead={playhead} />
        <label class="clock">
          {endOf !== undefined && <span class="faint end-of">end of</span>}
          <input
            aria-label="Go to tick"
            inputMode="numeric"
            placeholder={figure(endOf ?? tick)}
            style={{ width: `${figure(last).length + 2}ch` }}
            onChange={({ currentTarget: input }) => {
              if (/^[\d, ]+$/.test(input.value)) playhead.seek(Number(input.value.replace(/\D/g, "")));
              input.value = "";
            }}
          />
          {/* It keeps its room, so that the slider does not change length under a finger. */}
          <span class="faint" style={{ visibility: isPresent ? "hidden" : undefined }}>
            of {figure(last)}
          </span>
        </label>
      </div>
      <div class="deeds" hidden={isExported}>
        <button type="button" aria-label="Fork" title="Fork from here (F)" onClick={() => open("fork")}>
          <GitFork size={15} /> <span>Fork</span>
        </button>
        <button
          type="button"
          aria-label="Compare"
          title="Show another run beside this one"
          onClick={() => open("compare")}
        >
          <Columns2 size={15} /> <span>Compare</span>
        </button>
        <button
          type="button"
          aria-label="Restart"
          title="Restart, with other parameters (R)"
          onClick={() => open("restart")}
        >
          <RotateCcw size={15} /> <span>Restart</span>
        </button>
      </div>
    </div>
  );
}

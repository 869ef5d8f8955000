// The form that forks a run, or starts its world again.
import { useRef, useState } from "preact/hooks";
import type { Setting } from "../protocol.js";
import { useCall } from "../asking.js";
import { call, messageOf } from "../link.js";
import type { Pane } from "../pane.js";
import { go, route } from "../route.js";
import { figure, sentence } from "../words.js";
import { Dialog } from "./controls.js";
import type { Undertaking } from "./timeline.js";

const MINDS: Record<string, boolean | undefined> = { same: undefined, habits: false, models: true };

/** A field drops line breaks by itself. That must not pass for the user's typing, which can name any file. */
const unbroken = (text: string): string => text.replace(/[\r\n]/g, "");

function Param({ param, setting }: { param: Setting["world"]["params"][number]; setting: Setting }) {
  const { name, what, value } = param;
  const { type, min, max, options } = setting.looks.params.find((each) => each.name === name) ?? {};
  const [given, choices] = [String(value ?? ""), type === "boolean" ? ["true", "false"] : options];
  const isNumber = type === "integer" || type === "number";
  return (
    <label class="field">
      <span>
        <code>{name}</code>
        {what && <small>{sentence(what)}</small>}
      </span>
      {choices ? (
        <select name={`param ${name}`}>
          {[...new Set([given, ...choices])].map((choice) => (
            <option key={choice} value={choice}>
              {choice}
            </option>
          ))}
        </select>
      ) : (
        <input
          name={`param ${name}`}
          type={isNumber ? "number" : "text"}
          step={type === "number" ? "any" : 1}
          min={min}
          max={max}
          defaultValue={given}
          placeholder="not set"
        />
      )}
    </label>
  );
}

export function NewRun({
  pane,
  what,
  onClose,
}: {
  pane: Pane;
  what: Exclude<Undertaking, "compare">;
  onClose: () => void;
}) {
  const [[frame, setting], { run }] = [useState(() => [pane.frame.peek()!, pane.setting.peek()!] as const)[0], pane];
  const [takesPart, hasEnded] = [what === "take over", frame.outcome !== undefined];
  const isDealtAgain = takesPart && setting.hasTurns;
  const at = takesPart && (hasEnded || isDealtAgain) ? frame.first : frame.tick;
  const [{ data: record }, isRestart] = [useCall("record", { run }), what === "restart"];
  const isRecording = frame.live?.tapeEnd !== undefined || !frame.live;
  const [error, setError] = useState<string>();
  // Not a disabled button, which would drop the focus, and with it the dialog's Escape.
  const isBusy = useRef(false);

  async function begin(form: FormData): Promise<void> {
    const textOf = (name: string): string => form.get(name) as string;
    const changed = setting.world.params
      .map(({ name, value }) => [name, textOf(`param ${name}`), String(value ?? "")] as const)
      .filter(([, typed, given]) => unbroken(typed) !== unbroken(given));
    const changes = {
      run,
      params: Object.fromEntries(changed.flatMap(([name, typed]) => (typed === "" ? [] : [[name, typed]]))),
      unset: changed.flatMap(([name, typed]) => (typed === "" ? name : [])),
      live: MINDS[textOf("minds")],
    };
    const seed = textOf("seed") ? Number(textOf("seed")) : undefined;
    const made = await (isRestart
      ? call("restart", { ...changes, seed, settingsAt: frame.tick })
      : call("fork", { ...changes, at, replayInputs: form.has("inputs"), takesPart }));
    go({ run: made, beside: form.has("beside") ? run : undefined, tab: route.peek().tab });
  }

  return (
    <Dialog title={isRestart ? `Restart ${setting.world.name}` : `Fork from tick ${figure(at)}`} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (isBusy.current) return;
          isBusy.current = true;
          begin(new FormData(event.currentTarget)).catch(
            (thrown: unknown) => (setError(messageOf(thrown)), (isBusy.current = false)),
          );
        }}
      >
        <p class="faint">
          {takesPart &&
            `${isDealtAgain ? "You have seen this game’s secrets, and it is dealt again" : hasEnded ? "This world has ended" : "A recording has no answer to anything new"}, so you take part in a fork of it. `}
          {isRestart
            ? "A new run starts at tick 0, from the world’s files as they are now."
            : "A new run goes on from this tick."}{" "}
          This one is kept.
          {what === "fork" &&
            frame.curtain === "shut" &&
            setting.hasTurns &&
            " The fork has the same deal, so its end gives away this game’s secrets."}
        </p>
        <div class="fields">
          <label class="field">
            <span>Minds</span>
            <select name="minds">
              {!(takesPart && isRecording) && <option value="same">As in this run</option>}
              <option value="habits">Habits alone</option>
              <option value="models">Ask the model server</option>
            </select>
          </label>
          {isRestart && (
            <label class="field">
              <span>Seed</span>
              <input
                name="seed"
                type="number"
                min={0}
                placeholder={setting.hasTurns ? "a new deal" : String(record?.seed ?? "")}
              />
            </label>
          )}
          {setting.world.params.map((param) => (
            <Param key={param.name} param={param} setting={setting} />
          ))}
        </div>
        {what === "fork" && (
          <label class="check">
            <input type="checkbox" name="inputs" defaultChecked /> Repeat what was done to this run after that tick
          </label>
        )}
        <label class="check">
          <input type="checkbox" name="beside" defaultChecked={what === "fork"} /> Show the two side by side
        </label>
        {error && (
          <p class="error" role="alert">
            {sentence(error)}
          </p>
        )}
        <footer>
          <button type="submit" class="primary">
            {isRestart ? "Restart" : "Fork"}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

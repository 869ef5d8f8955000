// Taking part: a form for any of the world's verbs, in your own body's name.
import { Minus, Plus, UserPlus } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Liveness, Setting } from "../protocol.js";
import { order } from "../link.js";
import type { Pane } from "../pane.js";
import { route, wholeOf } from "../route.js";
import { sentence } from "../words.js";

type Argument = Setting["world"]["verbs"][number]["args"][number];
type Other = [id: number, name: string];

function ArgumentField({ arg, others, chosen }: { arg: Argument; others: Other[]; chosen: number | undefined }) {
  const { name, type, min, max, options } = arg;
  const [own, pick] = useState("");
  const common = { name, "aria-label": name, title: name, required: arg.default === undefined };
  const usual = Array.isArray(arg.default) ? "" : String(arg.default ?? "");
  if (type === "body" || type === "choice" || type === "boolean") {
    const choices = type === "body" ? others : (options ?? ["true", "false"]).map((option) => [option, option]);
    const offered = choices.map(([value]) => String(value));
    const picked =
      [own, type === "body" ? String(chosen) : usual].find((value) => offered.includes(value)) ?? offered[0];
    return (
      <select {...common} value={picked} onChange={(event) => pick(event.currentTarget.value)}>
        {choices.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    );
  }
  if (type === "text")
    return (
      <input
        {...common}
        class="grow"
        placeholder="Your words"
        maxLength={max}
        defaultValue={usual}
        autoComplete="off"
      />
    );
  if (type === "place")
    return <input {...common} class="short" placeholder="x, y" defaultValue={usual} pattern=" *[0-9]+ *, *[0-9]+ *" />;
  return (
    <input
      {...common}
      class="short"
      type="number"
      placeholder={name}
      min={min}
      max={max}
      step={type === "integer" ? 1 : "any"}
      defaultValue={usual}
    />
  );
}

/** A field for each item, with buttons for one more and one fewer. */
function ListField({ arg, of, others }: { arg: Argument; of: Argument; others: Other[] }) {
  const { name, min = 0, max = Infinity } = arg;
  const usual = Array.isArray(arg.default) ? arg.default : undefined;
  const [count, setCount] = useState(usual?.length ?? Math.max(1, min));
  const itemAt = (i: number): Argument => {
    const item = usual?.[i];
    return { ...of, default: typeof item === "object" ? `${item.x}, ${item.y}` : item };
  };
  return (
    <>
      {Array.from({ length: count }, (_, i) => (
        <ArgumentField key={i} arg={itemAt(i)} others={others} chosen={others[i]?.[0]} />
      ))}
      <button type="button" aria-label={`Add to ${name}`} disabled={count >= max} onClick={() => setCount(count + 1)}>
        <Plus size={15} />
      </button>
      <button
        type="button"
        aria-label={`Take from ${name}`}
        disabled={count <= min}
        onClick={() => setCount(count - 1)}
      >
        <Minus size={15} />
      </button>
    </>
  );
}

function itemsOf(of: Argument, texts: string[]): unknown[] {
  return texts.filter(Boolean).map((text) => valueOf(of, text));
}

function valueOf({ type, options }: Argument, text: string): unknown {
  if (type === "choice") return options?.find((option) => String(option) === text);
  if (type === "place") return { x: Number(text.split(",")[0]), y: Number(text.split(",")[1]) };
  return type === "text" ? text : type === "boolean" ? text === "true" : Number(text);
}

function othersIn(pane: Pane, you: number, chosen: number | undefined): Other[] {
  const { ids, names } = pane.picture.value!.scene.bodies;
  const others = ids.flatMap((id, i): Other[] =>
    id !== you && (names[i] || id === chosen) ? [[id, names[i] || `body ${id}`]] : [],
  );
  return others.sort(([, a], [, b]) => a.localeCompare(b));
}

function withoutUnknown(arg: Argument, unknown: Set<unknown>): Argument {
  const known = (options: Argument["options"]) => options?.filter((option) => !unknown.has(option));
  return { ...arg, options: known(arg.options), of: arg.of && { ...arg.of, options: known(arg.of.options) } };
}

function Deed({ pane, live, you }: { pane: Pane; live: Liveness; you: number }) {
  const [{ run }, { world, canWalk }, { question, refusal, heading }] = [pane, pane.setting.value!, live];
  const verbs = world.verbs.filter(({ name }) => !question || question.verbs.includes(name));
  const [[picked, pick], [isUnheard, setUnheard]] = [useState<string>(), useState(false)];
  const verb = verbs.find(({ name }) => name === picked) ?? verbs.find(({ speech }) => speech) ?? verbs[0];
  const chosen = wholeOf(route.value.body);
  if (!verb) return <p class="hint">This world has no verbs.</p>;
  const { unknownPlaces } = pane.picture.value!;
  // The picture is still one from before the player came.
  if (!unknownPlaces) return null;
  const args = verb.args.map((arg) => withoutUnknown(arg, new Set(unknownPlaces)));

  async function submit(form: HTMLFormElement): Promise<void> {
    const typed = new FormData(form);
    const given = verb!.args
      .filter(({ name, of }) => of ?? typed.get(name))
      .map((arg) => {
        const texts = typed.getAll(arg.name) as string[];
        return [arg.name, arg.of ? itemsOf(arg.of, texts) : valueOf(arg, texts[0]!)] as const;
      });
    const [step, [first]] = [{ ...Object.fromEntries(given), verb: verb!.name }, given];
    for (const input of form.querySelectorAll<HTMLInputElement>("input.grow")) input.value = "";
    const isAddressed = verb!.speech && verb!.args[0]!.type === "body" && !question;
    if (isAddressed) setUnheard((await order("speak", { run, step, listener: Number(first?.[1]) })) === false);
    else setUnheard((await order("act", { run, step }), false));
    pane.refresh();
  }

  const hint = [
    typeof heading === "number" && "Walking over…",
    isUnheard && "You can be heard, but no mind is there to answer. Restart with the model server, or with --live.",
    live.isPaused && "The world is paused: your steps wait until it plays.",
    canWalk && "Click the ground to walk there, or a body to choose it.",
  ].find(Boolean);
  return (
    <>
      {question && <p class="question">{question.text}</p>}
      <form
        aria-label="Your next step"
        onSubmit={(event) => (event.preventDefault(), void submit(event.currentTarget))}
      >
        <select
          aria-label="Verb"
          title={verb.what}
          value={verb.name}
          onChange={(event) => pick(event.currentTarget.value)}
        >
          {verbs.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        {args.map((arg) =>
          arg.of ? (
            <ListField
              key={`${verb.name} ${arg.name}`}
              arg={arg}
              of={arg.of}
              others={arg.of.type === "body" ? othersIn(pane, you, chosen) : []}
            />
          ) : (
            <ArgumentField
              key={`${verb.name} ${arg.name} ${arg.type === "body" && chosen}`}
              arg={arg}
              others={arg.type === "body" ? othersIn(pane, you, chosen) : []}
              chosen={chosen}
            />
          ),
        )}
        <button type="submit" class="primary">
          {verb.speech ? "Say" : "Do"}
        </button>
        {question && (
          <button type="button" onClick={() => void order("act", { run, step: "pass" })}>
            Pass
          </button>
        )}
      </form>
      <p class={`hint ${refusal ? "error" : ""}`} role="status">
        {refusal ? sentence(refusal) : hint}
      </p>
    </>
  );
}

export const isReplaying = ({ tapeEnd = -1 }: Liveness, tick: number): boolean => tick <= tapeEnd;

/** The run, if it can be taken part in now. */
function openRun({ frame }: Pane): Liveness | undefined {
  const { live, isPresent, outcome } = frame.value ?? {};
  return live?.isSteered && isPresent && outcome === undefined ? live : undefined;
}

export function Join({ pane, takeOver }: { pane: Pane; takeOver: () => void }) {
  const [live, { outcome, tick = 0 } = {}] = [openRun(pane), pane.frame.value];
  // A short game is over before anyone could reach the button.
  const needsFork = live ? isReplaying(live, tick) : outcome !== undefined;
  if (!needsFork && (!live || live.you !== undefined)) return null;
  const join = (): void => void order("join", { run: pane.run }).then(pane.refresh);
  return (
    <button type="button" class="join floating" onClick={needsFork ? takeOver : join}>
      <UserPlus size={15} /> Take part
    </button>
  );
}

export function PlayerForm({ pane }: { pane: Pane }) {
  const live = openRun(pane);
  if (live?.you === undefined || isReplaying(live, pane.frame.value!.tick)) return null;
  return (
    <div class="player-form">
      {live.isDead ? (
        <p class="hint">You have died, and can only watch. Fork from an earlier tick to go on.</p>
      ) : (
        <Deed pane={pane} live={live} you={live.you} />
      )}
    </div>
  );
}

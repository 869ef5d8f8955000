// Taking part: a form for any of the world's verbs, in your own body's name.
import { UserPlus } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Liveness, Seated } from "../protocol.js";
import { labelOf, stateText } from "../labels.js";
import { order } from "../link.js";
import type { Pane } from "../pane.js";
import { Step } from "../panels/rows.js";
import { route, wholeOf } from "../route.js";
import { sentence } from "../words.js";
import { type Argument, ArgumentField, itemsOf, ListField, type Other, valueOf } from "./arguments.js";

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

/** What your body knows of itself, and what came of the last thing that it did. */
function Own({ pane, seated: { view, state, latest } }: { pane: Pane; seated: Seated }) {
  return (
    <div class="own" role="group" aria-label="You">
      {view && (
        <p class="known" title={view}>
          {view}
        </p>
      )}
      {state.map(([name, text]) => {
        const label = labelOf(pane.setting.value!, "state", name);
        return (
          <p key={name}>
            <span class="faint">{label.label}</span> {stateText(pane, label, text)}
          </p>
        );
      })}
      {latest && <p class="faint">{sentence(latest)}</p>}
    </div>
  );
}

const wordsIn = (form: HTMLFormElement | null): HTMLInputElement[] => [
  ...(form?.querySelectorAll<HTMLInputElement>("input.grow") ?? []),
];

function Deed({ pane, live, you }: { pane: Pane; live: Liveness; you: number }) {
  const [{ run }, { world, canWalk }, { question, refusals, heading }] = [pane, pane.setting.value!, live];
  const { waiting = [], verbs: open = [] } = live.seated ?? {};
  // Where there is walking, a verb may be out of reach only from here.
  const verbs = world.verbs.filter(({ name }) => (question?.verbs ?? (canWalk ? [name] : open)).includes(name));
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    for (const input of wordsIn(form.current))
      input.value ||= (refusals[0]?.step?.[input.name] as string | undefined) ?? "";
  }, [JSON.stringify(refusals)]);
  const [[picked, pick], [isUnheard, setUnheard]] = [useState<string>(), useState(false)];
  const verb = verbs.find(({ name }) => name === picked) ?? verbs.find(({ speech }) => speech) ?? verbs[0];
  const chosen = wholeOf(route.value.body);
  if (!question && pane.setting.value!.hasTurns) return <p class="hint">The others are taking their turns.</p>;
  if (!verb) return <p class="hint">There is nothing that you can do now.</p>;
  const { unknownPlaces } = pane.picture.value!;
  // The picture is still one from before the player came.
  if (!unknownPlaces) return null;
  const args = verb.args.map((arg) => withoutUnknown(arg, new Set(unknownPlaces)));

  async function submit(): Promise<void> {
    const typed = new FormData(form.current!);
    const given = verb!.args
      .filter(({ name, of }) => of ?? typed.get(name))
      .map((arg) => {
        const texts = typed.getAll(arg.name) as string[];
        return [arg.name, arg.of ? itemsOf(arg.of, texts) : valueOf(arg, texts[0]!)] as const;
      });
    const words = wordsIn(form.current).map((input) => [input, input.value] as const);
    const answer = await order("act", { run, step: { ...Object.fromEntries(given), verb: verb!.name } });
    setUnheard(!!answer?.isUnheard && !question);
    for (const [input, sent] of words) if (answer && !answer.isRefused && input.value === sent) input.value = "";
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
      <form ref={form} aria-label="Your next step" onSubmit={(event) => (event.preventDefault(), void submit())}>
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
      <p class={`hint ${refusals.length > 0 ? "error" : ""}`} role="status">
        {refusals.length === 0 && hint}
        {refusals.map(({ text, step }, i) => (
          <span key={i} class="refusal">
            {sentence(text)}
            {i > 0 && wordsIn(form.current).map(({ name }) => typeof step?.[name] === "string" && ` (“${step[name]}”)`)}
          </span>
        ))}
        {waiting.length > 0 && (
          <>
            {" "}
            To come: {waiting.map((step, i) => [i > 0 && ", ", <Step step={step} />])}{" "}
            <button type="button" class="link" onClick={() => void order("stop", { run }).then(pane.refresh)}>
              Cancel
            </button>
          </>
        )}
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
  const [live, { outcome, curtain, tick = 0 } = {}] = [openRun(pane), pane.frame.value];
  // A short game is over before anyone could reach the button.
  // Whoever has watched a game of turns knows its secrets, so that is dealt again.
  const needsFork = live
    ? isReplaying(live, tick) || (live.you === undefined && !!pane.setting.value?.hasTurns)
    : outcome !== undefined;
  if (curtain === "offer" || (!needsFork && (!live || live.you !== undefined))) return null;
  const join = (): void => void order("join", { run: pane.run }).then(pane.refresh);
  return (
    <button type="button" class="join floating" onClick={needsFork ? takeOver : join}>
      <UserPlus size={15} /> Take part
    </button>
  );
}

export function PlayerForm({ pane }: { pane: Pane }) {
  const [live, box] = [openRun(pane), useRef<HTMLDivElement>(null)];
  const hasTurns = !!pane.setting.value?.hasTurns;
  // The form goes away between turns. The keyboard stays here meanwhile, or what was typed early would work the page.
  useEffect(() => {
    const isOurs = document.activeElement === document.body || box.current?.contains(document.activeElement);
    const field =
      box.current?.querySelector<HTMLElement>("input.grow") ??
      box.current?.querySelector<HTMLElement>("select[name], input");
    if (hasTurns && isOurs) (field ?? box.current)?.focus();
  }, [JSON.stringify(live?.question), live?.you, !pane.picture.value?.unknownPlaces]);
  if (live?.you === undefined || isReplaying(live, pane.frame.value!.tick)) return null;
  return (
    <div ref={box} class={`player-form ${hasTurns ? "asks" : ""}`} tabIndex={-1}>
      {live.seated && <Own pane={pane} seated={live.seated} />}
      {live.isDead ? (
        <p class="hint">You have died, and can only watch. Fork from an earlier tick to go on.</p>
      ) : (
        <Deed pane={pane} live={live} you={live.you} />
      )}
    </div>
  );
}

// Gull Harbour: the game's loop, and the wiring between its page and its world. From a clone: npx vite examples/browser
import type { Run, Step } from "moonvale/browser";
import worldFiles from "../world/files.ts";
import { snapshotOf, start, type Voices } from "./game.ts";
import { HarbourMap, type Point } from "./map.ts";
import { element, showNews, showSnapshot, showTalk, write } from "./panels.ts";
import { readSave, writeSave } from "./saves.ts";
import { Scene } from "./scene.ts";

const MOST_TICKS_AT_ONCE = 10;
const ARROWS: Record<string, Point> = {
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
};

const showError = (error: Error): void => showNews(error.message, { stays: true });
const newScene = (): Scene => new Scene(element("canvas"), new HarbourMap(files["./harbour.tmj"]!));

let files = worldFiles;
let scene = newScene();
let voices: Voices = { source: "script" };
let listener: string | undefined;
let run = await open(voices).catch((error: Error) => Promise.reject((showError(error), error)));
let snapshot = await snapshotOf(run);
showNews("");

async function open(chosen: Voices, save?: Uint8Array): Promise<Run> {
  const opened = await start(() => files, chosen, save);
  const hear = (body: number, to: number | undefined, words: string): void => {
    const speaker = snapshot.villagers.find(({ id }) => id === body);
    if (speaker && speaker.name === listener && to === snapshot.you.id) write("#reply", words);
    else scene.say(body, words);
  };
  // A line streams in as the model writes it, and is an event once the seam has let it be said.
  opened.on("line", ({ body, to, words }) => words && hear(body, to, words));
  opened.on("event", ({ name, text, by, speech }) => {
    if (speech) hear(by!, speech.to, speech.words);
    else if (["found", "quest", "unseen"].includes(name)) showNews(text);
  });
  opened.on("fault", ({ name, message }) => showNews(`${name} is lost for words: ${message}`));
  opened.on("notice", ({ text }) => showNews(text));
  opened.onQuery("ferry_sees", ({ who }) => ({ is_seen: scene.map.isClear(who, scene.ferry) }));
  return opened;
}

/** The old run goes on if the new one cannot start. */
async function restart(chosen: Voices, save: Uint8Array): Promise<void> {
  const opened = await open(chosen, save);
  const old = run;
  [run, voices] = [opened, chosen];
  showTalk((listener = undefined));
  await old.close();
}

async function propose(step: Step): Promise<void> {
  const { ok, why } = await run.propose("you", [step]);
  if (!ok) showNews(why!);
}

function walk(to: Point): Promise<void> {
  showTalk((listener = undefined));
  return propose({ verb: "go", to });
}

/** The engine's `say` first walks up to the listener. */
function say(to: string, text = "Hello there."): Promise<void> {
  showTalk((listener = to));
  return propose({ verb: "say", to, text });
}

function on<Name extends keyof HTMLElementEventMap>(
  selector: string,
  name: Name,
  act: (event: HTMLElementEventMap[Name]) => Promise<unknown>,
): void {
  element(selector).addEventListener(name, (event) => void act(event).catch(showError));
}

function submitted(event: SubmitEvent): Record<string, string> {
  event.preventDefault();
  return Object.fromEntries(new FormData(event.target as HTMLFormElement)) as Record<string, string>;
}

on("canvas", "click", (event) => {
  const cell = scene.cellAt(event);
  const villager = snapshot.villagers.find(({ x, y }) => x === cell.x && (y === cell.y || y === cell.y + 1));
  return villager ? say(villager.name) : walk(cell);
});
on("body", "keydown", async (event) => {
  const arrow = ARROWS[event.key];
  if (!arrow || (event.target as Element).matches("input, select")) return;
  event.preventDefault();
  await walk({ x: snapshot.you.x + arrow.x, y: snapshot.you.y + arrow.y });
});
on("#people", "click", async ({ target }) => target instanceof HTMLButtonElement && say(target.value));
on("#say", "submit", (event) => {
  const { words } = submitted(event);
  element<HTMLFormElement>("#say").reset();
  return say(listener!, words);
});
on("#leave", "click", async () => showTalk((listener = undefined)));
on("#shop", "click", async ({ target }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  const { text } = await run.send("trade", { item: target.value });
  write("#reply", text);
});
on("#raise", "click", () => run.send("raise_lantern"));
on("#voices", "submit", async (event) => {
  await restart(submitted(event) as Voices, await run.save());
  showNews("The voices have changed.");
});
on("#save", "click", async () => {
  await writeSave(await run.save());
  showNews("Saved.");
});
on("#load", "click", async () => {
  const save = await readSave();
  if (save) await restart(voices, save);
  showNews(save ? "Loaded." : "There is no save yet.");
});

// Saving a file of the world changes the running game. A mistake is shown, and the game goes on as it was.
import.meta.hot?.accept("../world/files.ts", (edited) => {
  const earlier = files;
  files = edited?.["default"] ?? files;
  run.reload().then(
    () => ((scene = newScene()), showNews("Reloaded.")),
    (error: Error) => ((files = earlier), showError(error)),
  );
});

async function tick(count: number): Promise<void> {
  const ticking = run;
  await ticking.advance(count);
  if (!ticking.isOver) snapshot = await snapshotOf(ticking);
  showSnapshot(snapshot, scene.map.height);
}

let tickedMs = performance.now();
let isTicking = false;

/** A frame never waits for the world: it draws the latest snapshot, and asks for any ticks that are due. */
function frame(nowMs: number): void {
  const tickMs = 1000 / run.world.hz;
  const due = Math.floor((nowMs - tickedMs) / tickMs);
  if (due > 0 && !isTicking && !run.isOver) {
    tickedMs += due * tickMs;
    isTicking = true;
    void tick(Math.min(due, MOST_TICKS_AT_ONCE))
      .catch(showError)
      .finally(() => (isTicking = false));
  }
  scene.draw(snapshot, nowMs / 1000);
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);

// Gull Harbour: the game's loop, and the wiring between its page and its world. From a clone: npx vite examples/browser
import { proxy, wrap } from "comlink";
import files from "../world/files.ts";
import type { Game, Host, Item, Snapshot, Voices } from "./host.ts";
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
const sceneOf = (world: typeof files): Scene => new Scene(element("canvas"), new HarbourMap(world["./harbour.tmj"]!));

const host = wrap<Host>(new Worker(new URL("./host.ts", import.meta.url), { type: "module" }));
let scene = sceneOf(files);
let snapshot: Snapshot;
let listener: string | undefined;

const game: Game = {
  hear(body, to, words) {
    const speaker = snapshot.villagers.find(({ id }) => id === body);
    if (speaker && speaker.name === listener && to === snapshot.you.id) write("#reply", words);
    else scene.say(body, words);
  },
  tell: (text) => showNews(text),
  ferrySees: (point) => scene.map.isClear(point, scene.ferry),
};

function talkTo(name: string | undefined): void {
  listener = name;
  showTalk(name);
}

function walk(to: Point): Promise<void> {
  talkTo(undefined);
  return host.propose({ verb: "go", to });
}

/** The engine's `say` first walks up to the listener. */
function say(to: string, text = "Hello there."): Promise<void> {
  talkTo(to);
  return host.propose({ verb: "say", to, text });
}

let tickedMs = 0;
let isTicking = false;

async function tick(count: number): Promise<void> {
  snapshot = await host.tick(count);
  showSnapshot(snapshot, scene.map.height);
}

/** A frame never waits for the world: it draws the latest snapshot, and asks for any ticks that are due. */
function frame(nowMs: number): void {
  const due = Math.floor((nowMs - tickedMs) / snapshot.tickMs);
  if (due > 0 && !isTicking) {
    tickedMs += due * snapshot.tickMs;
    isTicking = true;
    void tick(Math.min(due, MOST_TICKS_AT_ONCE))
      .catch(showError)
      .finally(() => (isTicking = false));
  }
  scene.draw(snapshot, nowMs / 1000);
  requestAnimationFrame(frame);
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
on("#leave", "click", async () => talkTo(undefined));
on("#shop", "click", async ({ target }) => {
  if (target instanceof HTMLButtonElement) write("#reply", (await host.trade(target.value as Item)).text);
});
on("#raise", "click", () => host.raiseLantern());
on("#voices", "submit", async (event) => {
  await host.setVoices(submitted(event) as Voices);
  showNews("The voices have changed.");
});
on("#save", "click", async () => {
  await writeSave(await host.save());
  showNews("Saved.");
});
on("#load", "click", async () => {
  const save = await readSave();
  if (!save) return showNews("There is no save yet.");
  await host.load(save);
  talkTo(undefined);
  showNews("Loaded.");
});

// Saving a file of the world changes the running game. A mistake is shown, and the game goes on as it was.
import.meta.hot?.accept("../world/files.ts", (edited) => {
  if (!edited) return;
  host.reload(edited["default"]).then(() => {
    scene = sceneOf(edited["default"]);
    showNews("Reloaded.");
  }, showError);
});

try {
  await host.start(files, proxy(game));
  await tick(0);
  showNews("");
  requestAnimationFrame(frame);
} catch (error) {
  showError(error as Error);
}

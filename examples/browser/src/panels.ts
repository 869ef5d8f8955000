// The page around the canvas. Words from a player or a model only ever go into `textContent`.
import type { Snapshot, Stage } from "./host.ts";

const NEWS_MS = 6000;

const GOALS: Record<Stage, string> = {
  stranger: "Click to walk. Maren looks worried: go and talk to her.",
  oil: "Tobin sells oil, and buys shells from the beach.",
  lantern: "Pip was last seen with the lantern.",
  signal: "Stand where the ferry can see you.",
  done: "The ferry is coming in. Well done!",
};

export const element = <T extends HTMLElement>(selector: string): T => document.querySelector<T>(selector)!;

export function write(selector: string, text: string): void {
  if (element(selector).textContent !== text) element(selector).textContent = text;
}

let newsTimer: number | undefined;

export function showNews(text: string, { stays = false } = {}): void {
  write("#news", text);
  clearTimeout(newsTimer);
  if (!stays) newsTimer = window.setTimeout(() => write("#news", ""), NEWS_MS);
}

export function showTalk(listener: string | undefined): void {
  element("#talk").hidden = listener === undefined;
  element("#shop").hidden = listener !== "Tobin";
  write("#listener", listener ?? "");
  write("#reply", "…");
}

export function showSnapshot({ you, villagers, state, hour }: Snapshot, mapHeight: number): void {
  write("#clock", `${Math.floor(hour)}:${Math.floor((hour % 1) * 6)}0`);
  write("#goal", GOALS[state.stage]);
  const reached = Object.keys(GOALS).indexOf(state.stage) - 1;
  for (const [i, item] of [...element("#stages").children].entries()) {
    item.classList.toggle("done", i < reached);
    item.ariaCurrent = i === reached ? "step" : null;
  }
  element("#raise").hidden = state.stage !== "signal";
  element("#talk").classList.toggle("high", you.y > mapHeight / 2);

  const held = Object.entries<number>(you.bag).filter(([, count]) => count > 0);
  write("#bag", [`${you.coins} coins`, ...held.map(([item, count]) => `${item} × ${count}`).sort()].join(", "));

  const names = villagers.map(({ name }) => name);
  if (element("#people").textContent === names.join("")) return;
  const buttonOf = (name: string) =>
    Object.assign(document.createElement("button"), { value: name, textContent: name });
  element("#people").replaceChildren(...names.map(buttonOf));
}

// What the page is showing lives in its address, so that a reload, a bookmark and the Back button all keep it.
import { signal, useComputed } from "@preact/signals";
import { isExported } from "./exported.js";

const KEYS = [
  "view",
  "run",
  "tick",
  "beside",
  "focus",
  "tab",
  "body",
  "decision",
  "item",
  "with",
  "news",
  "follow",
  "find",
  "recall",
  "only",
  "before",
  "along",
] as const;
/** Browsers limit how often the address may be rewritten. */
const REWRITE_MS = 250;

export type Route = { [Key in (typeof KEYS)[number]]?: string | undefined };

const read = (): Route => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const route = signal(read());
addEventListener("hashchange", () => (route.value = read()));

export function hrefOf(to: Route): string {
  return `#${new URLSearchParams(KEYS.flatMap((key) => (to[key] === undefined ? [] : [[key, to[key]]]))).toString()}`;
}

let rewriting: number | undefined;

function rewrite(): void {
  clearTimeout(rewriting);
  rewriting = undefined;
  history.replaceState(null, "", hrefOf(route.peek()));
}

// A click may follow a link, and Back must then return to the place as it was left.
addEventListener("click", () => rewriting !== undefined && rewrite(), { capture: true });

/** Goes to a new place, which Back returns from. */
export function go(to: Route): void {
  rewrite();
  history.pushState(null, "", hrefOf((route.value = to)));
}

export const change = (changes: Route): void => go({ ...route.peek(), ...changes });

/** Changes the place without adding to the history. */
export function amend(changes: Route): void {
  route.value = { ...route.peek(), ...changes };
  rewriting ??= window.setTimeout(rewrite, REWRITE_MS);
}

/** As `useState`, for a search or a filter that lives in the address. "" is none. A component keeps to one `key`. */
export function useInAddress(key: keyof Route): [string, (text: string) => void] {
  const kept = useComputed(() => route.value[key] ?? "");
  return [kept.value, (text) => amend({ [key]: text || undefined })];
}

export const wholeOf = (text: string | undefined): number | undefined =>
  text !== undefined && /^\d{1,15}$/.test(text) ? Number(text) : undefined;

/** An exported page has no panel for a body, so it shows that body's part of the story. */
export function showBody(body: number, name: string): void {
  const place = isExported ? { tab: "story", find: name } : { tab: "bodies", body: String(body), recall: undefined };
  change({ ...place, before: undefined });
}

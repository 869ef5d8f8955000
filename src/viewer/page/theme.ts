import { computed, effect, signal } from "@preact/signals";

const KEY = "moonvale theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const [isSystemDark, chosen] = [signal(system.matches), signal(localStorage.getItem(KEY))];
system.addEventListener("change", () => (isSystemDark.value = system.matches));

export const isDark = computed(() => (chosen.value ? chosen.value === "dark" : isSystemDark.value));
export const isStill = matchMedia("(prefers-reduced-motion: reduce)");

effect(() => void (document.documentElement.dataset["theme"] = isDark.value ? "dark" : "light"));

/** Choosing what the system has anyway goes back to following it. */
export function toggleTheme(): void {
  chosen.value = isDark.value === isSystemDark.value ? (isDark.value ? "light" : "dark") : null;
  if (chosen.value) localStorage.setItem(KEY, chosen.value);
  else localStorage.removeItem(KEY);
}

export const FONT = "Inter, system-ui, sans-serif";

const LIGHT = {
  ground: "#fbf9f2",
  line: "#4a40200f",
  wall: "#6b5d55",
  wallFace: "#c9b9a3",
  pane: "#bfe3f2",
  card: "#fffdf7",
  shadow: "#2a20102e",
  text: "#22252e",
  faint: "#62687a",
  accent: "#4a4fc4",
};
const DARK: typeof LIGHT = {
  ground: "#1d232d",
  line: "#ffffff0d",
  wall: "#9a948f",
  wallFace: "#3b3536",
  pane: "#4f7f9c",
  card: "#2b3340",
  shadow: "#00000052",
  text: "#e7eaf0",
  faint: "#9aa3b4",
  accent: "#a5adff",
};

/** The colours that are painted on canvases, where the style sheet does not reach. */
export const ink = computed(() => (isDark.value ? DARK : LIGHT));

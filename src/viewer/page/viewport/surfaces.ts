// What ground can be made of: its colour, its grain, and the words that call for it.
import { mixed } from "../colours.js";
import { isDark } from "../theme.js";
import { byWords } from "./vocabulary.js";

export interface Surface {
  light: string;
  dark: string;
  /** Adds the lines of one half-cell square, whose top left is given in cells. `chance` is from 0 to 1. */
  grain(path: Path2D, x: number, y: number, chance: number): void;
  /** What the grain and the edge are shaded toward, if not black. */
  gleam?: string;
}

function line(path: Path2D, x: number, y: number, across: number, down: number): void {
  path.moveTo(x, y);
  path.lineTo(x + across, y + down);
}

/** Tufts, on that share of the squares. */
const tufts =
  (share: number): Surface["grain"] =>
  (path, x, y, chance) => {
    if (chance > share) return;
    const root = x + 0.1 + (0.3 * chance) / share;
    for (const lean of [-1, 0, 1]) line(path, root + 0.07 * lean, y + 0.4, 0.08 * lean, lean ? -0.17 : -0.25);
  };

const specks: Surface["grain"] = (path, x, y, chance) => {
  if (chance < 0.2) line(path, x + 0.1 + chance, y + 0.1 + ((chance * 37) % 0.3), 0.05, 0);
};

export const GRASS: Surface = { light: "#b5d294", dark: "#2c4636", grain: tufts(0.07) };
export const EARTH: Surface = { light: "#e3d2ab", dark: "#554c3d", grain: specks };
export const BOARDS: Surface = {
  light: "#efdcb9",
  dark: "#5a4a3e",
  grain(path, x, y, chance) {
    line(path, x, y, 0.5, 0);
    if (chance < 0.2) line(path, x + 0.25, y, 0, 0.5);
  },
};
export const PAVING: Surface = {
  light: "#dcd7cb",
  dark: "#4c4f55",
  grain: (path, x, y) => path.roundRect(x + 0.05, y + 0.05, 0.4, 0.4, 0.1),
};
const LAWN: Surface = { light: "#9bc77e", dark: "#33593b", grain: tufts(0.3) };
const CROPS: Surface = { light: "#e2c877", dark: "#62552b", grain: tufts(1) };
const MUD: Surface = { light: "#b79b78", dark: "#473a2e", grain: specks };
const WATER: Surface = {
  light: "#86c0e0",
  dark: "#23506f",
  gleam: "#ffffff",
  grain(path, x, y, chance) {
    if (chance > 0.14) return;
    path.moveTo(x + 0.05, y + 0.25);
    path.bezierCurveTo(x + 0.2, y + 0.1, x + 0.3, y + 0.4, x + 0.45, y + 0.25);
  },
};

export const surfaceFor = byWords([
  [LAWN, "grass green lawn park garden meadow pasture common orchard wood forest"],
  [CROPS, "field farm crop"],
  [WATER, "water lake pond pool river stream sea shallow ford"],
  [PAVING, "square plaza market street road pavement courtyard"],
  [EARTH, "path track lane sand beach yard"],
  [MUD, "mud marsh swamp bog"],
  [BOARDS, "plank bridge pier deck"],
]);

/** A surface's colour in the present theme, stained with any that the world gave. */
export function colourOf({ light, dark }: Surface, stain?: string): string {
  const colour = isDark.value ? dark : light;
  return stain === undefined ? colour : mixed(colour, stain, isDark.value ? 0.14 : 0.17);
}

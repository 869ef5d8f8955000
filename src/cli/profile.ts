import { type LuaProfile, table } from "../index.js";

const MOST_ROWS = 12;

/** The slowest functions and lines, as shares of all the time in Lua. */
export function describeProfile({ seconds, functions, lines }: LuaProfile): string[] {
  if (functions.length === 0) return ["The world's own Lua ran too little to be timed. Give more --ticks."];
  const share = (part: number): string => `${((100 * part) / seconds).toFixed(1)}%`.padStart(6);
  const engine = seconds - functions.reduce((sum, { ownSeconds }) => sum + ownSeconds, 0);
  const byFunction = functions
    .slice(0, MOST_ROWS)
    .map((each) => [share(each.ownSeconds), share(each.totalSeconds), each.name, `${each.file}:${each.line}`]);
  return [
    `Lua took ${seconds.toFixed(2)} s while it was watched, of which the engine had ${share(engine).trim()} to itself.`,
    "",
    ...table([["   own", " total", "function", ""], ...byFunction]),
    "",
    ...table([
      ["   own", "line"],
      ...lines.slice(0, MOST_ROWS).map((each) => [share(each.ownSeconds), `${each.file}:${each.line}`]),
    ]),
  ];
}

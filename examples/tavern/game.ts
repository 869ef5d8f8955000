// A small game that embeds Moonvale. It owns the loop, the player and the save file, and never waits on a model.
//   npx tsx examples/tavern/game.ts [--live --model NAME --embedding NAME]
import { readFile, rename, writeFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { createHost, printable, type Run } from "moonvale";

const WORLD = fileURLToPath(new URL("world.lua", import.meta.url));
const SAVE_FILE = "tavern.save";
const FRAME_MS = 1000 / 60;
const MOVES = new Map(Object.entries({ w: [0, -1], a: [-1, 0], s: [0, 1], d: [1, 0] }));
const HELP = "w a s d | look | round | say NAME WORDS | wait SECONDS | save | load | quit";

const { live, model, embedding } = parseArgs({
  options: { live: { type: "boolean" }, model: { type: "string" }, embedding: { type: "string" } },
}).values;
const host = await createHost({
  models: { hero: { name: model }, small: { name: model }, embedding: embedding ? { name: embedding } : null },
});

/** On a terminal, each line takes the place of any that a model was still writing. */
function show(text: string, end = "\n"): void {
  process.stdout.write((process.stdout.isTTY ? "\r\x1b[K" : "") + printable(text) + end);
}

function watch(run: Run, you: number): Run {
  run.on("event", ({ text, weight, audience }) => weight > 2 && audience.includes(you) && show(text));
  run.on(
    "line",
    ({ name, to, words }) => to === you && process.stdout.isTTY && show(`${name}: ${words.slice(-60)}`, ""),
  );
  run.on("fault", ({ name }) => show(`${name} is lost in thought.`));
  return run;
}

async function draw(run: Run): Promise<void> {
  const room = Array.from({ length: run.world.height }, () => Array<string>(run.world.width).fill("."));
  for (const { x, y, name, player } of await run.bodies()) room[y]![x] = player ? "@" : name.charAt(0);
  show(room.map((row) => row.join(" ")).join("\n"));
}

let run = await host.found(WORLD, { live }).catch((error: Error) => {
  show(error.message);
  process.exit(1);
});
const you = await run.addPlayer();
watch(run, you);
let waitFrames = 0;

async function obey(line: string): Promise<void> {
  const [command = "", to = "", ...words] = line.trim().split(/\s+/);
  const [dx, dy] = MOVES.get(command) ?? [];
  if (dx !== undefined) return run.send("move", { dx, dy }).then(() => draw(run));
  if (command === "look") return draw(run);
  if (command === "round") return run.send("round");
  if (command === "wait") return void (waitFrames = 60 * Number(to));
  if (command === "say") {
    const verdict = await run.propose(you, [{ verb: "say", to, text: words.join(" ") }]);
    return verdict.ok ? undefined : show(verdict.why!);
  }
  if (command === "save") {
    // Written beside the old save and then moved over it, so that a crash cannot cost both.
    await writeFile(`${SAVE_FILE}.new`, await run.save());
    await rename(`${SAVE_FILE}.new`, SAVE_FILE);
    return show(`Saved at ${await run.digest()}.`);
  }
  if (command !== "load") return show(HELP);
  const loaded = await host.load(await readFile(SAVE_FILE), { world: WORLD, live });
  await run.close();
  run = watch(loaded, you);
  show(`Loaded at ${await run.digest()}.`);
}

const typed: string[] = [];
const keyboard = createInterface({ input: process.stdin });
keyboard.on("line", (line) => typed.push(line)).on("close", () => typed.push("quit"));
await draw(run);
show(HELP);

for (let frameAt = performance.now(); ; frameAt += FRAME_MS) {
  const line = waitFrames-- > 0 ? undefined : typed.shift();
  if (line === "quit") break;
  if (line !== undefined) await obey(line).catch((error: Error) => show(error.message));
  await run.advance(1);
  await sleep(Math.max(0, frameAt + FRAME_MS - performance.now()));
}
keyboard.close();
await host.close();

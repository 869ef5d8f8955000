// From the top of a clone: npx vite examples/browser
import { found } from "moonvale/browser";

const [map, news] = [document.querySelector("#map"), document.querySelector("#news")];

/** Takes an apple from whoever is next to it. The seam judges each plan. */
function magpie({ sight }) {
  const near = sight.find(({ distance }) => distance <= 1.5);
  return [near ? { verb: "take", who: near.id, count: 1 } : { verb: "wander" }];
}

const run = await found("orchard", { seed: 1, hz: 20, minds: { magpie } });
await run.cast("Wren", { mind: "magpie" });
run.on("event", ({ name, text }) => name === "take" && news.prepend(`${text}\n`));

for (;;) {
  await run.advance(1);
  const rows = Array.from({ length: 8 }, () => Array.from({ length: 12 }, () => "."));
  for (const { x, y, name } of await run.bodies()) rows[y][x] = name[0];
  map.textContent = `tick ${run.tick}\n${rows.map((row) => row.join(" ")).join("\n")}`;
}

import { expect, test } from "vitest";
import { Console } from "../src/index.js";
import { testHost } from "./support/scratch.js";

test("with no space, look and who give no places, and show nothing of others who take turns", async () => {
  const [run, lines] = [await (await testHost()).found("fishery"), [] as string[]];
  const console = await Console.open(run, { write: (line) => lines.push(line) });
  const others = run.members.filter(({ id }) => id !== console.you).map(({ name }) => name);
  await console.enter("look");
  expect(lines.at(-1)).toBe(`You are with ${others.join(", ")}.`);
  await console.enter("who");
  expect(lines.map((line) => line.trim())).toEqual(expect.arrayContaining(others));
  expect(lines.join("\n")).not.toContain("undefined");
});

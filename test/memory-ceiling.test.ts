import { expect, test } from "vitest";
import { testHost } from "./support/scratch.js";

const TWO_GB = 'return #string.rep(string.rep("x", 1024), 2 ^ 21 - 1)';

test("wasmoon's own ceiling is named when a higher limit cannot help", async () => {
  const past = async (memoryBytes: number) => (await testHost({ limits: { memoryBytes } })).eval(TWO_GB);
  await expect(past(8000 * 2 ** 20)).rejects.toThrow(/the 2048 MB that is all wasmoon can have.*--runtime lua5\.4/);
  await expect(past(2 ** 30)).rejects.toThrow(/its memory limit of 1024 MB.*raise --memory-limit/);
});

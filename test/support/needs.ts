import { test, type TestAPI } from "vitest";

type Test = (name: string, body: () => unknown, timeoutMs?: number) => ReturnType<TestAPI>;

/** A `test` for what needs a service or tool. Without it the test is skipped by name, and in CI it fails. */
export function needs(what: string, isThere: boolean): Test {
  if (isThere) return test;
  if (!process.env.CI) return (name, body) => test.skip(`${name} (needs ${what})`, body);
  return (name) =>
    test(name, () => {
      throw new Error(`${what} is missing, and CI must not skip what needs it`);
    });
}

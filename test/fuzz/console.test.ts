import fc from "fast-check";
import { expect, test } from "vitest";
import { Console, MoonvaleError } from "../../src/index.js";
import { cases, FUZZ_TIMEOUT_MS } from "../support/fuzz.js";
import { testHost } from "../support/scratch.js";

// prettier-ignore
const ODD = [
  "0", "1", "3", "-1", "1.5", "1e400", "NaN", "0x10", "1,2", "99999999999999999999,1", "٣", "=", "Rusk=", "you", "north",
  "__proto__", "constructor", "%s", "%", "(", "{me}", '"', "\\", "\0", "\u001b[2J", "\u202e", "\ud800", "é", "🙂", "x".repeat(3000),
];

test.each(["village", "fishery", "werewolf", "orchard"])(
  "in %s, any line is carried out or refused in words, and the run goes on",
  async (world) => {
    const [host, written] = [await testHost(), [] as string[]];
    const open = async () => Console.open(await host.found(world), { write: (line) => written.push(line) });
    let console = await open();
    const commands = console.entries().flatMap(({ name }) => (name === "reload" ? [] : [name]));
    const names = console.run.members.slice(0, 3).map(({ name }) => name);
    const word = fc.oneof(fc.constantFrom(...ODD), fc.constantFrom(...names), fc.constantFrom(...commands));
    const first = fc.oneof({ arbitrary: fc.constantFrom(...commands), weight: 9 }, { arbitrary: word, weight: 1 });
    const line = fc
      .tuple(first, fc.array(word, { maxLength: 4 }), fc.constantFrom(" ", " ", "\t", "\u00a0", "="))
      .map(([command, words, blank]) => `${command} ${words.join(blank)}`);

    await fc.assert(
      fc.asyncProperty(line, async (typed) => {
        if (console.run.outcome !== undefined) console = await console.run.close().then(open);
        console.complete(typed);
        await console.enter(typed).catch((error: unknown) => {
          expect(error).toBeInstanceOf(MoonvaleError);
          console.write((error as Error).message);
        });
        // oxlint-disable-next-line no-control-regex -- that is what must not get through
        expect(written.splice(0).join("\n")).not.toMatch(/core\/|\.lua:|attempt to|undefined|\[object|\u001b/);
        await console.run.digest();
      }),
      { ...cases(100), endOnFailure: true },
    );
  },
  FUZZ_TIMEOUT_MS,
);

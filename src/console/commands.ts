// The commands that every world's console has. Its verbs and its own commands stand beside them.
import { hint, UsageError } from "../errors.js";
import type { BodyView } from "../protocol/world-messages.js";
import type { Console } from "./console.js";
import { describeProposal, describeVerdict, figure, namesOf, oneLine, table } from "./wording.js";
import { stepFrom, type Words } from "./words.js";

export interface Command {
  usage: string;
  what: string;
  run(console: Console, words: Words, usage: string): Promise<void>;
}

const MAP_SIZE = { width: 36, height: 18 };
const MOST_LISTED = 40;
const LEDGER_ROWS = 12;
const ENGINE_FIELDS = new Set([
  "id",
  "name",
  "called",
  "kind",
  "alive",
  "x",
  "y",
  "busy",
  "doing",
  "profile",
  "persona",
  "mind",
  "player",
  "away",
]);

function describeState(body: BodyView, shown: Set<string>): string {
  const values = Object.entries(body).filter(
    ([name, value]) => shown.has(name) && !ENGINE_FIELDS.has(name) && typeof value !== "object",
  );
  return values
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => `${name} ${typeof value === "number" ? figure(value) : String(value)}`)
    .join(", ");
}

let glyphs: Intl.Segmenter | undefined;
const firstGlyph = (text: string): string =>
  (glyphs ??= new Intl.Segmenter("en")).segment(text).containing(0)?.segment ?? " ";

export const COMMANDS: Record<string, Command> = {
  look: {
    usage: "look",
    what: "draw the ground around you, and say who is in sight",
    async run(console, words, usage) {
      words.end(usage);
      const { left, top, rows } = await console.run.map(console.you, MAP_SIZE);
      const { sight, surroundings } = await console.run.reading(console.you);
      if (surroundings !== undefined) console.write(surroundings);
      const [you] = await console.run.onlooker.portraits([console.you]);
      const seen = (unit: string): string =>
        sight
          .map(({ name, distance }) => `${name} (${figure(distance)} ${unit}${distance === 1 ? "" : "s"} off)`)
          .join(", ") || "no one";
      if (you?.where !== undefined)
        return console.write(
          `${surroundings !== undefined && you.place === you.where ? "" : `You are at ${you.where}. `}You see ${seen("hop")}.`,
          `Links from here: ${you.exits.join(", ") || "none"}.`,
        );
      if (!rows[0]) return console.write(`You are with ${namesOf(sight).join(", ") || "no one"}.`);
      const ruler = rows[0].map((_, column) =>
        (left + column) % 4 === 0
          ? String(left + column).padEnd(8)
          : column < 4 && left + column < Math.ceil(left / 4) * 4
            ? "  "
            : "",
      );
      console.write(
        `     ${ruler.join("").trimEnd()}`,
        ...rows.map((row, i) => `${String(top + i).padStart(3)}  ${row.map(firstGlyph).join(" ")}`),
      );
      console.write(`You are @. You see ${seen("cell")}.`);
    },
  },

  who: {
    usage: "who",
    what: "list the living, nearest first",
    async run(console, words, usage) {
      words.end(usage);
      const bodies = await console.run.bodies();
      const shown = new Set(namesOf((await console.run.reading(console.you)).state));
      const { onlooker } = console.run;
      const distances = await onlooker.distances(
        console.you,
        bodies.map(({ id }) => id),
      );
      const nearest = bodies
        .map((body, i) => ({ body, distance: distances[i] ?? Number.MAX_VALUE }))
        .sort((a, b) => a.distance - b.distance)
        .slice(0, MOST_LISTED)
        .map(({ body }) => body);
      const portraits = await onlooker.portraits(nearest.map(({ id }) => id));
      const places = new Map(portraits.map(({ id, at, where }) => [id, where ?? at.join(",")]));
      console.write(
        ...table(
          nearest.map((body) => [
            body.name,
            ...(portraits[0]?.at.length ? [places.get(body.id) ?? ""] : []),
            ...(console.player.maySee(body.id)
              ? [body.profile ?? "", describeState(body, shown), body.doing ?? ""]
              : ["", "", ""]),
          ]),
        ),
      );
      if (bodies.length > MOST_LISTED) console.write(`and ${bodies.length - MOST_LISTED} more`);
      const gone = namesOf(console.run.members.filter(({ alive }) => !alive));
      if (gone.length > 0) console.write(oneLine(`gone: ${gone.join(", ")}`, 400));
    },
  },

  wait: {
    usage: "wait TICKS",
    what: "stand still while the world goes on",
    async run(console, words, usage) {
      const ticks = words.count(usage);
      words.end(usage);
      await console.advance(ticks);
    },
  },

  away: {
    usage: "away TICKS",
    what: "leave your body to its habit while the world runs flat out and no mind is asked",
    async run(console, words, usage) {
      const [{ run, narrator, you }, ticks] = [console, words.count(usage)];
      words.end(usage);
      await run.setPaused(true);
      await console.advanceWhile(() => run.inFlight > 0, 2 * run.world.seam.fresh_ticks);
      await run.setAway(you, true);
      const [from, before] = [run.tick, await run.summary()];
      narrator.quiet = true;
      await console.advance(ticks, 0).finally(() => (narrator.quiet = false));
      if (run.outcome !== undefined) return;
      await run.setAway(you, false);
      await run.setPaused(false);
      const { rows, alive } = await run.summary();
      narrator.tell(
        `you are back after ${figure(run.tick - from)} ticks: ${figure(rows - before.rows)} rows were written, and ${alive} are alive of ${before.alive}`,
      );
    },
  },

  recall: {
    usage: "recall NAME QUESTION",
    what: "show what would come to someone's mind, with each row's three scores",
    async run(console, words, usage) {
      const [name, question] = [words.name(console.run.members), words.rest()];
      if (!question) throw new UsageError(`write it as: ${usage}`);
      const recalled = await console.run.recall(name, question);
      const rows = recalled.map(({ row, recency, weight, relevance }) => [
        String(row.id),
        String(row.tick),
        ...[recency, weight, relevance].map((score) => score.toFixed(2)),
        oneLine(row.text),
      ]);
      console.write(...table([["row", "tick", "recency", "weight", "relevance", ""], ...rows]));
      if (recalled.length > 0 && recalled.every(({ relevance }) => relevance === 0))
        console.write("Relevance needs an embedding model: run with --live.");
    },
  },

  interview: {
    usage: "interview NAME QUESTION",
    what: "ask someone's model a question that they will not remember",
    async run(console, words, usage) {
      const name = words.name(console.run.members);
      const question = words.rest();
      if (!question) throw new UsageError(`write it as: ${usage}`);
      const { text, recalled } = await console.run.interview(name, question);
      console.write(text, ...recalled.map((row) => `  recalled: ${oneLine(row.text)}`));
    },
  },

  trace: {
    usage: "trace WORDS",
    what: "show who has heard these words, and from whom",
    async run(console, words, usage) {
      if (words.isEmpty) throw new UsageError(`write it as: ${usage}`);
      const hearings = await console.run.trace(words.rest());
      console.write(
        ...(hearings.length > 0
          ? table(hearings.map(({ tick, body, from }) => [`tick ${tick}`, body, `from ${from}`]))
          : ["No one has heard that."]),
      );
    },
  },

  ledger: {
    usage: "ledger [ROWS]",
    what: "show the latest proposals and their verdicts",
    async run(console, words, usage) {
      const count = words.isEmpty ? LEDGER_ROWS : words.count(usage);
      words.end(usage);
      const rows = (await console.run.onlooker.proposals({ latest: count })).map((row) => [
        String(row.tick),
        row.name,
        row.kind,
        row.model ?? "no model",
        `${oneLine(describeProposal(row), 70)} → ${describeVerdict(row)}`,
      ]);
      console.write(...(rows.length > 0 ? table(rows) : ["Nothing has been proposed."]));
    },
  },

  law: {
    usage: "law [NAME=PROFILE]",
    what: "read the law, or change the profile that someone answers to",
    async run({ run, narrator, write }, words, usage) {
      if (words.isEmpty)
        return write(
          ...(run.world.law.length > 0
            ? run.world.law.map((clause, i) => `${i + 1}. ${clause}`)
            : ["This world has no law."]),
        );
      const [, name, profile] = /^(.+?)\s*=\s*(\S+)$/.exec(words.rest()) ?? [];
      if (!name || !profile) throw new UsageError(`write it as: ${usage}`);
      await run.setProfile(name, profile);
      const body = await run.body(name);
      narrator.tell(`${body.name} now answers to the law as a ${body.profile}`);
    },
  },

  press: {
    usage: "press NAME STEP",
    what: "put a step through the seam in someone's name, as no model's work",
    async run(console, words, usage) {
      const { run, narrator } = console;
      const [name, verbName] = [words.name(run.members), words.next()];
      if (!verbName) throw new UsageError(`write it as: ${usage}`);
      const verb = console.verbNamed(verbName);
      if (!verb) throw new UsageError(`there is no verb "${verbName}". ${hint(verbName, namesOf(run.world.verbs))}`);
      await run.propose(name, [stepFrom(verb, words, run.members)]);
      const row = (await run.onlooker.proposals({ latest: 1 }))[0]!;
      narrator.tell(
        `pressed in ${row.name}'s name [no model's work]: ${describeProposal(row)} → ${describeVerdict(row)}`,
      );
    },
  },

  lua: {
    usage: "lua CODE",
    what: "run Lua with w at hand, and show its value; a change is recorded as an input",
    async run({ run, narrator, write }, words, usage) {
      if (words.isEmpty) throw new UsageError(`write it as: ${usage}`);
      const { text, is_change } = await run.evaluate(words.rest());
      if (!is_change || text !== "nil") write(text);
      if (is_change) narrator.tell("the world is changed");
    },
  },

  reload: {
    usage: "reload",
    what: "take up the world's files as they are now, and keep its state",
    async run({ run, narrator }, words, usage) {
      words.end(usage);
      const before = namesOf(run.world.verbs);
      await run.reload();
      const after = namesOf(run.world.verbs);
      const changes = [
        ...after.filter((name) => !before.includes(name)).map((name) => `${name} is new`),
        ...before.filter((name) => !after.includes(name)).map((name) => `${name} is gone`),
      ];
      narrator.tell([`${run.world.name} is reloaded`, ...changes].join("; "));
    },
  },

  help: {
    usage: "help",
    what: "show this list",
    async run(console) {
      console.write(...table(console.entries().map(({ usage, what }) => [usage, what])));
    },
  },
};

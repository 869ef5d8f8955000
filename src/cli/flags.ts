// Every command, with its flags. The help, the parser and the type `Flags` all come from this table.

const PARAMS = {
  "--level <name>": "one of the world's levels",
  "--set <name=value>": "a parameter of the world; repeat for more",
} as const;
const ORIGIN = { "--seed <n>": "the seed (default: 1, or the tape's)", ...PARAMS } as const;
const PACE = { "--hz <n>": "ticks a second; 0 is flat out (default: the world's pace if watched or live, else 0)" };

const LIMITS = {
  "--time-limit <seconds>": "how long Lua may run without finishing a tick (default: 10)",
  "--memory-limit <MB>": "how much memory Lua may use (default: 1024)",
};
const LUA = { "--runtime <name>": "wasmoon (the default), fengari, lua5.4, lua5.5, luajit or luerl", ...LIMITS };

const COST = { "--max-cost <amount>": "stop before this command's calls could cost more, at their models' prices" };
const ESTIMATE = { "--estimate": "forecast the calls, tokens, cost and hours from a few real calls, and run nothing" };
const THINK = {
  "--think <name=value>": "a thought setting, or a part as on or off, such as recall_rows=0; repeat for more",
} as const;
const IN_FLIGHT = { "--in-flight <n>": "requests in flight at once (default: one for each server)" };
const FRESH = { "--fresh": "make every call anew, without the database's cache" };
const ASKING = {
  "--live": "let bodies with a persona think with a model",
  "--agent": 'give the step machine to bodies whose mind is "agent", as --cast NAME=agent does',
  "--goal <name>": "which of a body's numbers the step machine tries to raise, or with a - to lower",
  "--thought <file>": "JSON that changes configs/thought.json, or a preset: game, study or talk",
  "--off <parts>": "parts of a mind to turn off, such as notes,ties",
  ...THINK,
  ...IN_FLIGHT,
  "--max-calls <n>": "stop asking after this many chat calls",
  "--max-tokens <n>": "stop asking after this many tokens",
  ...COST,
  ...FRESH,
} as const;
const CHECKPOINT = {
  "--checkpoint <file>": 'a trained policy, as the mind "policy"; by default it drives the kinds that learned',
  "--transfer": "use the checkpoint though the world or level differs from its own",
};
const MINDS = {
  ...ASKING,
  ...CHECKPOINT,
  "--cast <name=driver>": "what drives a body: habit, a mind, or model:NAME@TEMPERATURE; repeat for more",
  "--lockstep": "make the world wait, so that each answer lands a fixed number of ticks after it was asked",
} as const;
const TAPES = {
  "--record <tape>": "write every model call to a tape",
  "--from <tape>": "replay a tape, with no model server",
};

const SERVERS = {
  "--server <url>":
    "a model server (default: OLLAMA_HOST; one ending in /v1 speaks OpenAI's protocol), or openai, anthropic, google, openrouter or groq; repeat for more",
} as const;
const SERVERS_AGAIN = {
  ...SERVERS,
  "--models <file>": "the file that gives roles their own servers; a stored run keeps all its other settings",
  ...COST,
};
const MODELS = {
  ...SERVERS,
  "--model <name>": "one chat model, for both lines and plans",
  "--embedding <name>": 'the embedding model, or "none"',
  "--thinking <level>": "off, low, medium or high, for both chat models (default: as little as each allows)",
  "--models <file>": "JSON that changes configs/models.json",
};

const DB = {
  "--db <path>": "an SQLite file or a postgres:// address; :memory: keeps nothing (default: .moonvale/runs.db)",
};
const PORT = { "--port <n>": "the viewer's port; 0 takes any (default: 4747, or any if that is taken)" };
const AS_JSON = { "--json": "print the result as JSON" };
const LAW = { "--law <file>": "a JSON list of clauses, in place of the world's own law" };
const PROGRESS = { "--progress": "redraw one line of progress and time left, even where stderr is no terminal" };
const PLOT = {
  "--plot <file>": "draw the measures in an SVG file",
  "--measure <name>": "a measure, or a tracked KIND.FIELD, to draw (default: all); repeat for more",
} as const;
const SWEEP_PLOT = {
  ...PLOT,
  "--chart <kind>": "a sweep as lines with intervals, or as a heatmap of two axes",
} as const;
const EPISODES = {
  "--learner <name>": "a body or kind that learns; repeat for more (default: all that are rewarded)",
  "--episode-ticks <n>": "cut episodes off here (default: the world's limit, or else 1000)",
  "--threads <n>": "how many Luas share the lanes; it changes no result (default: one a core)",
} as const;

const NEW_RUN = { World: { ...ORIGIN, ...PACE }, Minds: { ...MINDS, ...TAPES }, Models: MODELS, Lua: LUA };

/** A flag may be given more than once if its help says so. */
export const REPEATS = "repeat for more";

/** Commands by their headings in the help. Each says `what` it does, and has its flags under headings of their own. */
export const COMMANDS = {
  Worlds: {
    "new <name>": { what: "start a world, with a scenario, in a new folder" },
    "run <world>": {
      what: "run a world headless, or through a console script",
      Options: {
        "--ticks <n>": "the tick to run to (default: the end of the script or tape, or else 1000)",
        "--until <lua>": "stop at the first tick at which this Lua expression holds, and say how to view it",
        "--profile-lua": "show where the time goes, by the world's own functions and lines",
        "--script <file>": "console lines to play",
        "--watch": "at a terminal, serve the viewer and go on at the watched pace until Ctrl-C",
        "--progress": "show the tick and the time left, in place of what happens",
        ...PLOT,
        ...ESTIMATE,
        ...AS_JSON,
        ...DB,
        ...PORT,
      },
      ...NEW_RUN,
    },
    "play [world]": { what: "walk about a world at an interactive console", Options: { ...DB, ...PORT }, ...NEW_RUN },
    "view [world-or-run]": {
      what: "watch a world, or look through stored runs, in a browser",
      Options: { "--at <tick>": "the tick of a stored run to open at", ...DB, ...PORT },
      ...NEW_RUN,
    },
    "test [paths...]": {
      what: "run scenarios: files named *_test.lua",
      Options: { "--only <text>": "run only the scenarios whose names hold this text", ...AS_JSON },
      Models: MODELS,
      Lua: LUA,
    },
    "check <world>": {
      what: "validate a world, and see that its runs can be repeated",
      Options: {
        "--ticks <n>": "how long each trial runs (default: 200)",
        "--runtimes <names>": "the runtimes to compare, with commas between, or all (default: wasmoon,fengari)",
        "--saves <folder>": "load each save there, and say what a patch does to it",
        ...AS_JSON,
      },
      World: ORIGIN,
      Lua: LIMITS,
    },
    "inspect <world>": {
      what: "show a world as compiled, with a hash for each family",
      Options: AS_JSON,
      World: ORIGIN,
      Lua: LUA,
    },
    "types <world>": {
      what: "write a world's TypeScript types, and keep the editor's definitions for Lua current",
      Options: {
        "--out <file>": "the file to write (default: world.d.ts, beside the world)",
        "--check": "write nothing, and fail if a file is out of date",
      },
      World: PARAMS,
    },
  },
  "Stored runs": {
    runs: {
      what: "list the stored runs, newest first, or remove some",
      Options: {
        ...DB,
        ...AS_JSON,
        "--limit <n>": "list only the newest",
        "--remove <runs...>": "remove these runs, with all their rows",
      },
    },
    "resume <run>": {
      what: 'go on with a stored run: its id, the start of it, or "last"',
      Minds: CHECKPOINT,
      Lua: LIMITS,
      Options: {
        ...DB,
        ...AS_JSON,
        "--ticks <n>": "how many more ticks (default: the rest of its tape, or else 1000)",
        "--hz <n>": "ticks a second; 0 is flat out (default: 0, or its own pace if it is live and not in lockstep)",
      },
      Models: SERVERS_AGAIN,
    },
    "fork <run>": {
      what: "start a new run from a tick of a stored one, with something changed",
      Options: {
        "--at <tick>": "where to leave it (default: its last tick)",
        "--ticks <n>": "how many more ticks (default: as far as it went, or else 1000)",
        "--world <world>": "an edited world to go on in (default: the files that it kept)",
        ...LAW,
        "--profile <name=profile>": "a body's profile under the law; repeat for more",
        "--habits": "ask no mind from there on",
        "--no-inputs": "leave out the inputs that it had from there on",
        ...DB,
        ...AS_JSON,
      },
      World: { ...PARAMS, ...PACE },
      Lua: LUA,
      Minds: MINDS,
      Models: MODELS,
    },
    "diff <a> [b]": {
      what: "find the first tick at which two stored runs part",
      Options: {
        "--trace <file>": "replay a trace in the world <a>, in place of comparing two runs",
        ...DB,
        ...AS_JSON,
      },
      World: ORIGIN,
      Lua: LUA,
    },
    "debug <run> [lua]": {
      what: "evaluate Lua against a stored run, which stays as it was; with none given, line by line",
      Options: { "--at <tick>": "when (default: as an error left it, or else at its last tick)", ...DB },
      Lua: LIMITS,
    },
    "interview <run> [question]": {
      what: "question the bodies of a stored run, which stays as it was",
      Options: {
        "--who <name>": "whom to ask (default: everyone with a persona); repeat for more",
        "--at <tick>": "when to ask (default: the run's last tick)",
        "--form <form>": 'text (the default), yes/no, a scale such as 1..5, or choices such as "tea|coffee"',
        "--expect <answer>": "the right answer, which makes it a control question",
        "--heard-of <words>": "count yes as right for those who have these words in a row or a note",
        "--survey <file>": "a file of questions, in place of one",
        "--out <file>": "write the answers to a .csv or .jsonl file, and print only their tally",
        ...PROGRESS,
        ...DB,
        ...AS_JSON,
      },
      Minds: { ...THINK, "--in-flight <n>": "requests in flight at once (default: as the run had)", ...COST, ...FRESH },
      Models: MODELS,
      Lua: LIMITS,
    },
    "export <run>": {
      what: 'write the tables, transcript or bundle of a stored run, or of a sweep: its id, or "last-sweep"',
      Options: {
        ...DB,
        "--table <name>":
          "memories, measures, tracks, proposals, inputs, bodies, conversations, notes or interviews; for a sweep also runs or cells (default: memories or runs, or all in a folder)",
        "--format <name>": "csv, jsonl, or txt for the transcript (default: by the file's name, or else csv)",
        "--out <path>":
          "a .csv, .jsonl or .txt file, a .zip for a bundle, a .html for a page, or else a folder (default: stdout)",
        ...SWEEP_PLOT,
      },
    },
    "replay <bundle>": {
      what: "run a bundle again with no model, confirm its digests, and store its runs",
      Options: { ...SWEEP_PLOT, ...PROGRESS, ...DB, ...AS_JSON },
      Lua: LUA,
    },
    "sweep <world>": {
      what: "run many seeds and settings; commas in --set, --level, --think, --thought, --law or --model make an axis",
      Options: {
        "--seeds <list>": "such as 1..100 or 3,5,8 (default: 1..10)",
        "--ticks <n>": "how long each run is (default: 1000)",
        "--law <file>": 'a JSON list of clauses in place of the world\'s own law, or "own", or "none"',
        "--survey <file>": "questions for everyone at the end of each run",
        "--baseline <name=value>": "the point to compare the others with (default: the first); repeat for more",
        "--temperature <list>": "the models' temperature, or several with commas between",
        "--jobs <n>": "runs at once (default: one for each core or, if live, for each server)",
        "--queue": "leave the runs to `moonvale worker`, through PostgreSQL, and wait for them",
        "--name <text>": "keep its runs apart from those of the same sweep before",
        "--out <file>": "also write a .csv or .jsonl file with a row for each run",
        ...SWEEP_PLOT,
        ...PROGRESS,
        ...ESTIMATE,
        ...DB,
        ...AS_JSON,
      },
      World: PARAMS,
      Lua: LUA,
      Minds: ASKING,
      Models: MODELS,
    },
    worker: {
      what: "take the runs of queued sweeps",
      Lua: LIMITS,
      Options: {
        ...DB,
        "--jobs <n>": "runs at once (default: one for each core)",
        "--until-idle": "stop once the queue is empty",
      },
      Models: SERVERS_AGAIN,
    },
  },
  Learning: {
    "train <world>": {
      what: "train a policy in a world that has a reward",
      Options: {
        "--checkpoint <file>": "the file to write (default: a new one in .moonvale/checkpoints)",
        "--steps <n>": "how many steps in all (default: the world's, or else 1000000)",
        "--seed <n>": "the seed (default: 1)",
        "--with <key=value>": "a change to the training, or to brain.KEY; repeat for more",
        "--resume": "go on with the training that wrote the checkpoint",
        "--start-from <file>": "begin with the brain and weights of another checkpoint",
        "--transfer": "start from it though the world or level differs",
        ...EPISODES,
        ...DB,
        ...AS_JSON,
      },
      World: PARAMS,
      Lua: LUA,
    },
    "eval <world>": {
      what: "score a checkpoint, beside acting at random and standing still",
      Options: {
        "--checkpoint <file>": "the checkpoint",
        "--episodes <n>": "how many episodes (default: 100)",
        "--seed <n>": "which unseen layouts (default: 1)",
        "--sample": "draw each action by its probability, in place of taking the likeliest",
        "--transfer": "score it though the world or level differs from its own",
        ...EPISODES,
        ...AS_JSON,
      },
      World: PARAMS,
      Lua: LUA,
    },
  },
  Tools: {
    doctor: {
      what: "make a real call on each model, and open the database",
      Options: { "--probe": "score the models on each job of a mind, which takes some minutes", ...DB, ...AS_JSON },
      Models: MODELS,
    },
    "lua <script> [args...]": {
      what: "run a script with the core and the ports",
      Options: {
        "--live": "let the script reach the Ollama of OLLAMA_HOST",
        "--record <tape>": "write every call that it makes to a tape",
        "--from <tape>": "answer its calls from a tape, with no network",
        "--allow-net <host>": "a host that the script may reach; repeat for more",
        ...DB,
      },
      Lua: LUA,
    },
    "edit <file> [unit]": {
      what: "list a file's units, or replace one with what is on stdin",
      Options: {
        "--with <file>": "read the unit's new source from this file",
        "--show": "print the unit's source, and change nothing",
        ...AS_JSON,
      },
    },
    "serve-env": { what: "serve an environment on stdin and stdout; the Python package starts this" },
  },
} as const;

type ValuesOf<T> = T extends object ? T[keyof T] : never;
type EntriesOf<T> = T extends object ? { [Key in keyof T]: [Key, T[Key]] }[keyof T] : never;
type FirstWord<Text> = Text extends `${infer Word} ${string}` ? Word : Text;
type CamelCase<Text> = Text extends `${infer Head}-${infer Tail}` ? `${Head}${Capitalize<CamelCase<Tail>>}` : Text;

export type CommandName = FirstWord<EntriesOf<ValuesOf<typeof COMMANDS>>[0]>;

/** Each flag of each command, as its usage and its help. */
type Flag = EntriesOf<ValuesOf<ValuesOf<ValuesOf<typeof COMMANDS>>>>;
type NameOf<Usage> = Usage extends `--no-${infer Name}` ? Name : Usage extends `--${infer Name}` ? Name : never;
type ValueOf<Each> = Each extends [`${string}...>`, string] | [string, `${string}${typeof REPEATS}${string}`]
  ? string[]
  : Each extends [`${string}>`, string]
    ? string
    : boolean;

/** The flags of every command, as they were typed: `--time-limit <seconds>` is `timeLimit?: string`. */
export type Flags = { [Each in Flag as CamelCase<NameOf<FirstWord<Each[0]>>>]?: ValueOf<Each> };

export const dashed = (flag: string): string => `--${flag.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

import { type Command, Option } from "commander";

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const REPEATABLE = new Set(["set", "cast", "server"]);

/** Flags, by how each is written, under a heading of the help. */
function under(heading: string, flags: Record<string, string>): Option[] {
  return Object.entries(flags).map(([usage, what]) => {
    const option = new Option(usage, what).helpGroup(`${heading}:`);
    return REPEATABLE.has(option.name()) ? option.argParser(repeated) : option;
  });
}

const params = under("World", {
  "--level <name>": "one of the world's levels",
  "--set <name=value>": "a parameter of the world; repeat for more",
});

const limits = under("Lua", {
  "--time-limit <seconds>": "how long Lua may run without finishing a tick (default: 10)",
  "--memory-limit <MB>": "how much memory Lua may use (default: 1024)",
});

const asking = under("Minds", {
  "--live": "let bodies with a persona think with a model",
  "--agent": 'give the step machine to bodies whose mind is "agent", as --cast NAME=agent does',
  "--goal <name>": "which of a body's numbers the step machine tries to raise, or with a - to lower",
  "--thought <file>": "JSON that changes configs/thought.json",
  "--in-flight <n>": "requests in flight at once (default: one for each server)",
  "--max-calls <n>": "stop asking after this many chat calls",
  "--max-tokens <n>": "stop asking after this many tokens",
});

const checkpoint = under("Minds", {
  "--checkpoint <file>": 'a trained policy, as the mind "policy"; by default it drives the kinds that learned',
  "--transfer": "use the checkpoint though the world or level differs from its own",
});

const driving = [
  ...under("World", {
    "--hz <n>": "ticks a second; 0 is flat out (default: the world's pace if watched or live, else 0)",
  }),
  ...asking,
  ...checkpoint,
  ...under("Minds", {
    "--cast <name=driver>": "what drives a body: habit, a mind, or model:NAME@TEMPERATURE; repeat for more",
    "--lockstep": "make the world wait, so that each answer lands a fixed number of ticks after it was asked",
  }),
];

const servers = under("Models", {
  "--server <url>":
    "a model server (default: OLLAMA_HOST); one ending in /v1 speaks OpenAI's protocol; repeat for more",
});

const GROUPS = {
  params,
  world: [...under("World", { "--seed <n>": "the seed (default: 1, or the tape's)" }), ...params],
  limits,
  lua: [
    ...under("Lua", { "--runtime <name>": "wasmoon (the default), fengari, lua5.4, lua5.5, luajit or luerl" }),
    ...limits,
  ],
  db: under("Options", {
    "--db <path>": "an SQLite file or a postgres:// address; :memory: keeps nothing (default: .moonvale/runs.db)",
  }),
  asking,
  checkpoint,
  driving,
  minds: [
    ...driving,
    ...under("Minds", {
      "--record <tape>": "write every model call to a tape",
      "--from <tape>": "replay a tape, with no model server",
    }),
  ],
  servers,
  models: [
    ...servers,
    ...under("Models", {
      "--model <name>": "one chat model, for both lines and plans",
      "--embedding <name>": 'the embedding model, or "none"',
      "--models <file>": "JSON that changes configs/models.json",
    }),
  ],
  port: under("Options", { "--port <n>": "the viewer's port; 0 takes any (default: 4747, or any if that is taken)" }),
  json: under("Options", { "--json": "print the result as JSON" }),
};

export function withFlags(command: Command, ...groups: (keyof typeof GROUPS)[]): Command {
  for (const option of groups.flatMap((group) => GROUPS[group])) command.addOption(option);
  return command;
}

/** The flags of every command, as they were typed. */
export interface Flags {
  seed?: string;
  level?: string;
  set?: string[];
  runtime?: string;
  runtimes?: string;
  timeLimit?: string;
  memoryLimit?: string;
  db?: string;
  hz?: string;
  live?: boolean;
  cast?: string[];
  agent?: boolean;
  goal?: string;
  lockstep?: boolean;
  record?: string;
  from?: string;
  thought?: string;
  inFlight?: string;
  maxCalls?: string;
  maxTokens?: string;
  model?: string;
  embedding?: string;
  models?: string;
  server?: string[];
  json?: boolean;
  port?: string;
  watch?: boolean;
  ticks?: string;
  script?: string;
  only?: string;
  allowNet?: string[];
  limit?: string;
  remove?: string[];
  at?: string;
  world?: string;
  law?: string;
  profile?: string[];
  habits?: boolean;
  inputs?: boolean;
  trace?: string;
  table?: string;
  format?: string;
  out?: string;
  seeds?: string;
  temperature?: string;
  jobs?: string;
  queue?: boolean;
  name?: string;
  untilIdle?: boolean;
  checkpoint?: string;
  transfer?: boolean;
  startFrom?: string;
  resume?: boolean;
  steps?: string;
  with?: string[];
  episodes?: string;
  sample?: boolean;
  learner?: string[];
  episodeTicks?: string;
  threads?: string;
}

/** The flags that say how minds are asked. */
export const ASKING_FLAGS = ["server", "thought", "inFlight", "maxCalls", "maxTokens", "lockstep", "record"] as const;

export const dashed = (flag: keyof Flags): string =>
  `--${flag.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

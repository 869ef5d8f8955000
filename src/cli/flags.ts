import type { Command } from "commander";

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const limits = (command: Command): Command =>
  command
    .option("--time-limit <seconds>", "how long Lua may run without finishing a tick (default: 10)")
    .option("--memory-limit <MB>", "how much memory Lua may use (default: 1024)");

const params = (command: Command): Command =>
  command
    .option("--level <name>", "one of the world's levels")
    .option("--set <name=value>", "a parameter of the world; repeat for more", repeated);

const asking = (command: Command): Command =>
  command
    .option("--live", "let bodies with a persona think with a model")
    .option("--agent", 'give the step machine to bodies whose mind is "agent", as --cast NAME=agent does')
    .option("--goal <number>", "the body's own number that the step machine tries to raise, or with a - to lower")
    .option("--thought <file>", "JSON that changes configs/thought.json")
    .option("--in-flight <n>", "requests in flight at once (default: one for each server)")
    .option("--max-calls <n>", "stop asking after this many chat calls")
    .option("--max-tokens <n>", "stop asking after this many tokens");

const checkpoint = (command: Command): Command =>
  command
    .option(
      "--checkpoint <file>",
      'a trained policy, as the mind "policy"; by default it drives the bodies that it learned in',
    )
    .option("--transfer", "use the checkpoint though the world or level differs from its own");

const driving = (command: Command): Command =>
  checkpoint(asking(command))
    .option("--hz <n>", "ticks a second; 0 is flat out (default: the world's pace if watched or live, else 0)")
    .option(
      "--cast <name=driver>",
      "what drives a body: habit, a mind, or model:NAME@TEMPERATURE; repeat for more",
      repeated,
    )
    .option("--lockstep", "make the world wait, so that each answer lands a fixed number of ticks after it was asked");

const servers = (command: Command): Command =>
  command.option(
    "--server <url>",
    "a model server; one ending in /v1 speaks OpenAI's protocol (default: OLLAMA_HOST)",
    repeated,
  );

const GROUPS = {
  params,
  world: (command) => params(command.option("--seed <n>", "the seed (default: 1, or the tape's)")),
  limits,
  lua: (command) =>
    limits(command.option("--runtime <name>", "wasmoon (the default), fengari, lua5.4, lua5.5, luajit or luerl")),
  db: (command) =>
    command.option(
      "--db <path>",
      "an SQLite file or a postgres:// address; :memory: keeps nothing (default: .moonvale/runs.db)",
    ),
  asking,
  checkpoint,
  driving,
  minds: (command) =>
    driving(command)
      .option("--record <tape>", "write every model call to a tape")
      .option("--from <tape>", "replay a tape, with no model server"),
  servers,
  models: (command) =>
    servers(command)
      .option("--model <name>", "one chat model, for both lines and plans")
      .option("--embedding <name>", 'the embedding model, or "none"')
      .option("--models <file>", "JSON that changes configs/models.json"),
  port: (command) =>
    command.option("--port <n>", "the viewer's port; 0 takes any (default: 4747, or any if that is taken)"),
  json: (command) => command.option("--json", "print the result as JSON"),
} satisfies Record<string, (command: Command) => Command>;

export function withFlags(command: Command, ...groups: (keyof typeof GROUPS)[]): Command {
  for (const group of groups) GROUPS[group](command);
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

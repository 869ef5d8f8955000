// How the interface that `moonvale types` writes for a world narrows the methods of a run.
import type { LuaValue } from "../protocol/codec.js";
import type { BodyView, Step, WorldEvent } from "../protocol/world-messages.js";
import type { RunEvents } from "./events.js";

/* oxlint-disable typescript/no-explicit-any -- only `any` lets a run of one world stand for a run of any, and back */
export type Untyped = any;

interface AnyWorld {
  bodies: Record<string, BodyView>;
  state: Record<string, LuaValue>;
  measures: Record<string, number>;
  events: string;
  steps: Step;
  inputs: Record<string, Record<string, unknown>>;
  queries: Record<string, { args: any; answer: object | undefined | void }>;
}

export type Part<World, Key extends keyof AnyWorld> = 0 extends 1 & World ? AnyWorld[Key] : World[Key & keyof World];

export type Kind<World> = keyof Part<World, "bodies"> & string;
export type BodyOf<World, Name extends Kind<World> = Kind<World>> = Part<World, "bodies">[Name];
export type StepOf<World> = Part<World, "steps">;

export type EventsOf<World> = Omit<RunEvents, "event"> & {
  event: Omit<WorldEvent, "name"> & { name: Part<World, "events"> };
};

type Args<Given> = Record<never, never> extends Given ? [args?: Given] : [args: Given];
export type ArgsOf<World, Name extends keyof Part<World, "inputs">> = Args<Part<World, "inputs">[Name]>;

type Handler<Query> = Query extends { args: infer Given; answer: infer Answer }
  ? (args: Given) => Answer | Promise<Answer>
  : never;
export type QueryOf<World, Name extends keyof Part<World, "queries">> = Handler<Part<World, "queries">[Name]>;

// One picture of a run: all that the page draws in its viewport.
import { createHash } from "node:crypto";
import { type Looks, type Onlooker, type Question, type Scene, type WorldDescription } from "../index.js";
import type { Trouble } from "./edits.js";
import type { Fault } from "./live-status.js";
import { type Refusal, walkingIn } from "./orders.js";
import type { Sight } from "./open-runs.js";
import { type Figure, figuresOf, nameOf, type Speech, speechOf, type StepText, stepText, textOf } from "./format.js";
import { forThePage } from "./server.js";
import type { Watch } from "./watch.js";

const SPEECH_SECONDS = 6;
const MOST_TABLE_ROWS = 100;
/** However many pages ask, a live run spends at most a tenth of its time being drawn. */
const REST_PER_COST = 9;
const [LEAST_REST_MS, STILL_REST_MS] = [25, 200];
const SLOW_ANSWER_MS = 4000;
const RECENT_ROWS = 20;
const UNTOLD = "To see why, look behind the curtain.";

/** What stays the same until the world is reloaded. */
export interface Setting {
  key: string;
  world: Omit<WorldDescription, "prompts" | "actions">;
  looks: Looks;
  canWalk: boolean;
  hasPersonas: boolean;
  hasTurns: boolean;
}

export interface Picture {
  stamp: string;
  scene: Scene;
  speech: Speech[];
  /** The places and objects that the player has yet to learn. Absent until there is a player. */
  unknownPlaces: string[] | undefined;
  /** In place of a drawing, where there is no space. */
  table?: { figures: Figure[]; state: [name: string, text: string][] } | undefined;
}

/** What the player's own body knows. */
export interface Seated {
  view: string;
  state: [name: string, text: string][];
  /** Those that it could take now. */
  verbs: string[];
  waiting: StepText[];
  /** The last thing that it wrote down of its own doing. */
  latest: string | undefined;
}

export interface Liveness {
  isSteered: boolean;
  isPaused: boolean;
  speed: number;
  you: number | undefined;
  isDead: boolean;
  heading: number | number[] | undefined;
  seated: Seated | undefined;
  refusals: Refusal[];
  question: Question | undefined;
  /** The last tick of the tape that it replays. */
  tapeEnd: number | undefined;
  drafts: Speech[];
  fault: (Fault & { isRetrying: boolean }) | undefined;
  /** The answer that has been longest in coming, if that is long. */
  awaited: { name: string; seconds: number; holdsWorld: boolean } | undefined;
  isBraked: boolean;
}

export interface Frame {
  tick: number;
  first: number;
  last: number;
  outcome: string | undefined;
  isPresent: boolean;
  /** Absent if the page has it already, as is `picture`. */
  setting: Setting | undefined;
  picture: Picture | undefined;
  /** Set while the run is going on. */
  live: Liveness | undefined;
  /** Set while someone has a seat, or is being offered one. */
  curtain: "offer" | "shut" | "open" | undefined;
  trouble: (Trouble & { isFatal: boolean }) | undefined;
  /** The error that stopped the run, unless `trouble` tells of it. */
  failure: string | undefined;
  /** Why no snapshot can hold this run, so that going back is slow. */
  obstacle: string | undefined;
  successor: string | undefined;
  /** What an exported page has only a part of. */
  cuts?: string[];
}

const stampOf = (value: unknown): string => createHash("sha1").update(JSON.stringify(value)).digest("base64url");

const settings = new WeakMap<WorldDescription, Setting>();

async function settingOf(onlooker: Onlooker): Promise<Setting> {
  const whole = onlooker.world;
  if (!settings.has(whole)) {
    const [{ prompts: _, actions: __, ...world }, looks] = [whole, await onlooker.looks()];
    const hasPersonas = [...onlooker.members.values()].some((member) => member.has_persona);
    settings.set(whole, {
      key: stampOf([world, looks]),
      world,
      looks,
      canWalk: !!walkingIn(whole, looks),
      hasPersonas,
      hasTurns: onlooker.hasTurns,
    });
  }
  return settings.get(whole)!;
}

/** A seat sees what those in its sight are doing, unless that could give away a deed done at night in a game of turns. */
async function keepTo(seat: number, bodies: Scene["bodies"], onlooker: Onlooker): Promise<void> {
  const [[me], { doing = [] }] = [onlooker.hasTurns ? [] : await onlooker.portraits([seat]), bodies];
  const distances = me
    ? await onlooker.distances(
        seat,
        doing.map(({ body }) => body),
      )
    : [];
  bodies.doing = doing.filter((_, i) => (distances[i] ?? Infinity) <= (me?.sight ?? 0));
  delete bodies.tints;
}

async function pictureOf({ onlooker, watch, seat }: Sight, { key, world, looks }: Setting): Promise<Picture> {
  const scene = await onlooker.scene();
  if (seat !== undefined) await keepTo(seat, scene.bodies, onlooker);
  const isRoom = looks.type === "aspatial";
  const speech = await speechOf(onlooker, seat, isRoom ? 0 : scene.tick - SPEECH_SECONDS * world.hz);
  const ids = isRoom ? [...new Set([...onlooker.members.keys(), ...scene.bodies.ids])].slice(0, MOST_TABLE_ROWS) : [];
  const table = isRoom && {
    figures: await figuresOf(onlooker, ids, seat),
    state: Object.entries(seat === undefined ? await onlooker.state() : {}).map(([name, value]): [string, string] => [
      name,
      textOf(value),
    ]),
  };
  const you = watch?.orders.player.id;
  const unknownPlaces = you === undefined ? undefined : await onlooker.unknownPlaces(you);
  const picture = { scene, speech, unknownPlaces, table: table || undefined };
  return { ...picture, stamp: stampOf([key, picture]) };
}

interface Taken {
  key: string;
  tick: number;
  picture: Promise<Picture>;
  doneMs: number;
  /** The least of these is the true cost: the rest include a wait for the run's own work. */
  costsMs: number[];
}

const taken = new WeakMap<Watch, Taken>();

/** Pages share one picture of a live run, and it is taken only when one of them asks. */
function presentPicture(watch: Watch, sight: Sight, setting: Setting): Promise<Picture> {
  const [last, startedMs, { tick }] = [taken.get(watch), performance.now(), sight.onlooker];
  const key = `${setting.key} ${sight.seat}`;
  if (last?.key === key) {
    const restMs = Math.max(
      last.tick === tick ? STILL_REST_MS : LEAST_REST_MS,
      REST_PER_COST * Math.min(...last.costsMs),
    );
    if (startedMs < last.doneMs + restMs) return last.picture;
  }
  const costsMs = last?.costsMs.slice(-7) ?? [];
  const next = { key, tick, picture: pictureOf(sight, setting), doneMs: Infinity, costsMs };
  const done = (): void => void costsMs.push((next.doneMs = performance.now()) - startedMs);
  next.picture.then(done, done);
  taken.set(watch, next);
  return next.picture;
}

async function seatedOf({ run: { onlooker }, orders }: Watch): Promise<Seated | undefined> {
  const reading = orders.isBarred ? undefined : await orders.player.reading();
  if (!reading) return undefined;
  const { id, view = "", surroundings = "", state, menu } = reading;
  const done = await onlooker.memories({ bodies: [id], latest: RECENT_ROWS });
  return {
    view: view.replace(surroundings, "").trim(),
    state: state.map(({ name, value, unit }) => [name, [textOf(value), unit].join(" ").trim()]),
    verbs: menu.map(({ name }) => name),
    waiting: orders.waiting.map((step) => stepText(onlooker, step)),
    latest: done.findLast(({ kind, saidBy }) => kind === "did" && saidBy === undefined)?.text,
  };
}

async function livenessOf(watch: Watch): Promise<Liveness> {
  const { run, liveStatus, orders, seat, isSteered, isPaused, speed, heldMs } = watch;
  const { onlooker, tick } = run;
  const { player, heading } = orders;
  const [minds, { fault }] = [onlooker.minds(), liveStatus];
  const maySee = (body: number): boolean => seat === undefined || (seat > 0 && player.maySee(body));
  const owing = new Set([...(minds?.inFlight ?? []), ...onlooker.questions].map(({ body }) => body));
  const [oldest] = [...liveStatus.asks].filter(([body]) => owing.has(body)).sort(([, a], [, b]) => a.atMs - b.atMs);
  const waitedMs = oldest && !run.tape && !isPaused ? performance.now() - oldest[1].atMs : 0;
  const awaited = oldest &&
    waitedMs > SLOW_ANSWER_MS && {
      name: maySee(oldest[0]) ? nameOf(onlooker, oldest[0]) : "Someone",
      seconds: Math.floor(waitedMs / 1000),
      holdsWorld: heldMs > SLOW_ANSWER_MS / 2,
    };
  return {
    isSteered,
    isPaused,
    speed,
    you: player.id,
    isDead: player.isDead,
    heading,
    refusals: orders.showRefusals(),
    question: player.question,
    tapeEnd: run.tape?.lastTick,
    // A replay has each line whole from the moment that it is asked for, which would give it away early.
    drafts: [...(run.tape ? [] : liveStatus.drafts)]
      .filter(([body, { to }]) => owing.has(body) && (to === player.id || seat === undefined))
      .map(([by, { to, words }]) => ({ tick, by, name: nameOf(onlooker, by), to: nameOf(onlooker, to), words })),
    fault: fault && {
      ...fault,
      // A refusal may quote the answer.
      message: seat !== undefined && /^(malformed|late)$/.test(fault.kind) ? "" : fault.message,
      isRetrying: [...liveStatus.asks.values()].some((ask) => ask.tick >= fault.tick),
    },
    seated: await seatedOf(watch),
    awaited: awaited || undefined,
    isBraked: minds?.isBraked ?? false,
  };
}

export async function frameOf(
  sight: Sight,
  known: { setting?: string | undefined; picture?: string | undefined },
): Promise<Frame> {
  const { onlooker, first, last, watch, seat, isPresent, failure, obstacle } = sight;
  const setting = await settingOf(onlooker);
  const picture = await (isPresent ? presentPicture(watch!, sight, setting) : pictureOf(sight, setting));
  const { tick } = picture.scene;
  // The store learns of an error only when the run is closed.
  const stoppedBy = watch?.run.failure === undefined ? failure : forThePage(watch.run.failure);
  // An error names whose turn it was.
  const told = (message: string): string =>
    seat !== undefined && onlooker.hasTurns ? (/cannot go on: (.*)/s.exec(message)?.[1] ?? UNTOLD) : message;
  const trouble = watch?.trouble && { ...watch.trouble, message: told(watch.trouble.message) };
  watch?.noteSeen();
  return {
    tick,
    first,
    last: Math.max(last, tick),
    outcome: onlooker.outcome,
    isPresent,
    setting: setting.key === known.setting ? undefined : setting,
    picture: picture.stamp === known.picture ? undefined : picture,
    live: watch && !watch.run.isOver ? await livenessOf(watch) : undefined,
    curtain: watch?.isOffering
      ? "offer"
      : seat !== undefined
        ? "shut"
        : watch?.isCurtainOpen && watch.orders.player.isPlaying
          ? "open"
          : undefined,
    trouble: trouble?.message === UNTOLD ? { ...trouble, line: undefined, excerpt: [] } : trouble,
    failure: trouble?.isFatal ? undefined : stoppedBy && told(stoppedBy),
    obstacle,
    successor: watch?.successor,
  };
}

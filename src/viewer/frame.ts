// One picture of a run: all that the page draws in its viewport.
import { createHash } from "node:crypto";
import {
  type Looks,
  messageOf,
  type Onlooker,
  type Question,
  type Scene,
  type WorldDescription,
  type Player,
} from "../index.js";
import type { Trouble } from "./edits.js";
import { walkingIn } from "./orders.js";
import type { Sight } from "./open-runs.js";
import { type Figure, figuresOf, nameOf, type Speech, speechOf, textOf } from "./format.js";
import type { Watch } from "./watch.js";

const SPEECH_SECONDS = 6;
const MOST_TABLE_ROWS = 100;
/** However many pages ask, a live run spends at most a tenth of its time being drawn. */
const REST_PER_COST = 9;
const [LEAST_REST_MS, STILL_REST_MS] = [25, 200];
const SLOW_ANSWER_MS = 4000;

/** What stays the same until the world is reloaded. */
export interface Setting {
  key: string;
  world: Omit<WorldDescription, "prompts" | "actions">;
  looks: Looks;
  canWalk: boolean;
  hasPersonas: boolean;
}

export interface Picture {
  stamp: string;
  scene: Scene;
  speech: Speech[];
  /** The places and objects that the player has yet to learn. Absent until there is a player. */
  unknownPlaces: string[] | undefined;
  /** In place of a drawing, where there is no s */
  table?: { figures: Figure[]; state: [name: string, text: string][] } | undefined;
}

export interface Liveness {
  isSteered: boolean;
  isPaused: boolean;
  speed: number;
  you: number | undefined;
  isDead: boolean;
  heading: number | number[] | undefined;
  refusal: string | undefined;
  question: Question | undefined;
  /** The last tick of the tape that it replays. */
  tapeEnd: number | undefined;
  drafts: Speech[];
  fault: { kind: string; message: string; count: number } | undefined;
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
  trouble: (Trouble & { isFatal: boolean }) | undefined;
  /** The error that stopped the run, unless `trouble` tells of it. */
  failure: string | undefined;
  /** Why no snapshot can hold this run, so that going back is slow. */
  obstacle: string | undefined;
  successor: string | undefined;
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
    });
  }
  return settings.get(whole)!;
}

/** A body as someone who takes part may see it. */
function seenBy(player: Player | undefined, figure: Figure): Figure {
  if (!player?.isPlaying || figure.id === player.id) return figure;
  const open = {
    ...figure,
    state: figure.state.filter(({ hidden }) => !hidden),
    networks: figure.networks.filter(({ hidden }) => !hidden),
  };
  return player.maySee(figure.id) ? open : { ...open, doing: undefined, plan: [] };
}

async function pictureOf(
  onlooker: Onlooker,
  { key, world, looks }: Setting,
  watch: Watch | undefined,
): Promise<Picture> {
  const scene = await onlooker.scene();
  const isRoom = looks.type === "aspatial";
  const speech = await speechOf(onlooker, watch, isRoom ? 0 : scene.tick - SPEECH_SECONDS * world.hz);
  const ids = isRoom ? [...new Set([...onlooker.members.keys(), ...scene.bodies.ids])].slice(0, MOST_TABLE_ROWS) : [];
  const table = isRoom && {
    figures: (await figuresOf(onlooker, ids)).map((each) => seenBy(watch?.viewpoint, each)),
    state: Object.entries(await onlooker.state()).map(([name, value]): [string, string] => [name, textOf(value)]),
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
function presentPicture(watch: Watch, onlooker: Onlooker, setting: Setting): Promise<Picture> {
  const [last, startedMs, { tick }] = [taken.get(watch), performance.now(), onlooker];
  if (last?.key === setting.key) {
    const restMs = Math.max(
      last.tick === tick ? STILL_REST_MS : LEAST_REST_MS,
      REST_PER_COST * Math.min(...last.costsMs),
    );
    if (startedMs < last.doneMs + restMs) return last.picture;
  }
  const costsMs = last?.costsMs.slice(-7) ?? [];
  const next = { key: setting.key, tick, picture: pictureOf(onlooker, setting, watch), doneMs: Infinity, costsMs };
  const done = (): void => void costsMs.push((next.doneMs = performance.now()) - startedMs);
  next.picture.then(done, done);
  taken.set(watch, next);
  return next.picture;
}

function livenessOf({ run, liveStatus, orders, viewpoint, isSteered, isPaused, speed, heldMs }: Watch): Liveness {
  const { onlooker, tick } = run;
  const { player, heading, refusal } = orders;
  const minds = onlooker.minds();
  const maySee = (body: number): boolean => viewpoint?.maySee(body) ?? true;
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
    refusal,
    question: player.question,
    tapeEnd: run.tape?.lastTick,
    // A replay has each line whole from the moment that it is asked for, which would give it away early.
    drafts: [...(run.tape ? [] : liveStatus.drafts)]
      .filter(([body, { to }]) => owing.has(body) && (to === player.id || maySee(body)))
      .map(([by, { to, words }]) => ({ tick, by, name: nameOf(onlooker, by), to: nameOf(onlooker, to), words })),
    fault: liveStatus.fault,
    awaited: awaited || undefined,
    isBraked: minds?.isBraked ?? false,
  };
}

export async function frameOf(
  { onlooker, first, last, watch, isPresent, failure, obstacle }: Sight,
  known: { setting?: string | undefined; picture?: string | undefined },
): Promise<Frame> {
  const setting = await settingOf(onlooker);
  const picture = await (isPresent ? presentPicture(watch!, onlooker, setting) : pictureOf(onlooker, setting, watch));
  const { tick } = picture.scene;
  // The store learns of an error only when the run is closed.
  const stoppedBy = watch?.run.failure === undefined ? failure : messageOf(watch.run.failure);
  watch?.noteSeen();
  return {
    tick,
    first,
    last: Math.max(last, tick),
    outcome: onlooker.outcome,
    isPresent,
    setting: setting.key === known.setting ? undefined : setting,
    picture: picture.stamp === known.picture ? undefined : picture,
    live: watch && !watch.run.isOver ? livenessOf(watch) : undefined,
    trouble: watch?.trouble,
    failure: watch?.trouble?.isFatal ? undefined : stoppedBy,
    obstacle,
    successor: watch?.successor,
  };
}

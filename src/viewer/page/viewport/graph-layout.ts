// Puts a graph's nodes on a plane, so that how far apart two are drawn follows how many hops apart they are.
// Each link, and the way from each node to a few landmarks, is a spring of that length. They are eased one at a time,
// by less in each round. No chance is involved, and a graph that changes starts from where its nodes were.
import type { Picture } from "../protocol.js";
import type { Size } from "./camera.js";

export type Graph = NonNullable<Picture["scene"]["graph"]>;

interface Point {
  x: number;
  y: number;
}

const MOST_LANDMARKS = 40;
const FIRST_ROUNDS = 30;
const LATER_ROUNDS = 6;
const SPREADING_ROUNDS = 12;
/** In cells of the ground, on which a body is nearly one across. */
const ROOM_PER_NODE = 2.2;
const LEAST_GAP = 1.15;
const MARGIN = 1;

const linkCount = ({ links, arrows }: Graph): number => (links.length + arrows.length) / 2;

function neighboursOf({ links, arrows }: Graph, count: number): number[][] {
  const neighbours = Array.from({ length: count }, (): number[] => []);
  for (const ends of [links, arrows])
    for (let i = 0; i < ends.length; i += 2) {
      neighbours[ends[i]!]!.push(ends[i + 1]!);
      neighbours[ends[i + 1]!]!.push(ends[i]!);
    }
  return neighbours;
}

/** -1 for a node that no links lead to. */
function hopsFrom(start: number, neighbours: number[][]): number[] {
  const hops = neighbours.map(() => -1);
  const reached = [start];
  hops[start] = 0;
  for (const node of reached)
    for (const other of neighbours[node]!) {
      if (hops[other]! >= 0) continue;
      hops[other] = hops[node]! + 1;
      reached.push(other);
    }
  return hops;
}

const isWithin = (a: Point, b: Point, gap: number): boolean => (a.x - b.x) ** 2 + (a.y - b.y) ** 2 < gap ** 2;

/** Moves `a` and `b` toward a distance of `length`, each by its share of the error. */
function ease(a: Point, b: Point, length: number, shareOfA: number, shareOfB: number): void {
  const dx = a.x - b.x || 1e-6;
  const dy = a.y - b.y;
  const error = 1 - length / Math.sqrt(dx * dx + dy * dy);
  a.x -= dx * error * shareOfA;
  a.y -= dy * error * shareOfA;
  b.x += dx * error * shareOfB;
  b.y += dy * error * shareOfB;
}

function relax(points: Point[], neighbours: number[][], isFirst: boolean): void {
  const count = Math.min(MOST_LANDMARKS, points.length);
  const landmarks = Array.from({ length: count }, (_, i) => Math.floor((i * points.length) / count));
  const hops = landmarks.map((landmark) => hopsFrom(landmark, neighbours));
  const widest = Math.max(1, ...hops.map((each) => Math.max(...each)));
  // Parts that no link joins only keep out of each other's way.
  const apart = 1.5 + Math.sqrt(points.length) / 6;
  const rounds = isFirst ? FIRST_ROUNDS : LATER_ROUNDS;
  const boldest = isFirst ? widest ** 2 : 0.3;
  for (let round = 0; round < rounds; round++) {
    const step = boldest * (0.02 / boldest) ** (round / (rounds - 1));
    for (const [node, point] of points.entries()) {
      for (let turn = 0; turn < count; turn++) {
        const i = (node + round + turn * 41) % count;
        const length = hops[i]![node]!;
        const landmark = points[landmarks[i]!]!;
        if (length > 0) ease(point, landmark, length, Math.min(1, step / length ** 2) / 2, 0);
        else if (length < 0 && isWithin(point, landmark, apart)) ease(point, landmark, apart, Math.min(1, step) / 2, 0);
      }
      const share = Math.min(1, step) / 4;
      for (const other of neighbours[node]!) ease(point, points[other]!, 1, share, share);
    }
  }
}

/** Pushes apart the nodes that would be drawn over each other. */
function spread(points: Point[]): void {
  for (let round = 0; round < SPREADING_ROUNDS; round++) {
    const sorted = points.toSorted((a, b) => a.x - b.x);
    for (const [i, a] of sorted.entries())
      for (let j = i + 1; j < sorted.length && sorted[j]!.x - a.x < LEAST_GAP; j++) {
        const b = sorted[j]!;
        if (isWithin(a, b, LEAST_GAP)) ease(a, b, LEAST_GAP, 0.5, 0.5);
      }
  }
}

function boundsOf(points: Point[]): Point & Size {
  const xs = points.map(({ x }) => x);
  const ys = points.map(({ y }) => y);
  const corner = points[0] ? { x: Math.min(...xs), y: Math.min(...ys) } : { x: 0, y: 0 };
  return { ...corner, width: Math.max(corner.x, ...xs) - corner.x, height: Math.max(corner.y, ...ys) - corner.y };
}

export class GraphLayout {
  readonly ground: Size;
  /** Where each node is drawn, in the graph's order. */
  readonly points: Point[];
  readonly #places: Map<string, number>;
  /** The same in hops, before they were scaled and spread. */
  readonly #relaxed: Point[];

  constructor(
    readonly graph: Graph,
    earlier?: GraphLayout,
  ) {
    const { at, axes, spots } = graph;
    const keys = Array.from({ length: at.length / axes }, (_, i) => String(at.slice(i * axes, (i + 1) * axes)));
    this.#places = new Map(keys.map((key, i) => [key, i]));
    const known = keys.map((key) => earlier && earlier.#relaxed[earlier.#places.get(key) ?? -1]);
    const neighbours = neighboursOf(graph, keys.length);
    this.#relaxed = known.map((point, i) => {
      const angle = (2 * Math.PI * i) / keys.length;
      const beside = neighbours[i]!.map((other) => known[other]).find(Boolean) ?? { x: 0, y: 0 };
      return point ? { ...point } : { x: beside.x + Math.cos(angle), y: beside.y + Math.sin(angle) };
    });

    if (spots.length > 0) this.points = keys.map((_, i) => ({ x: spots[2 * i]!, y: spots[2 * i + 1]! }));
    else {
      const isMostlyNew = !earlier || 2 * linkCount(earlier.graph) <= linkCount(graph);
      relax(this.#relaxed, neighbours, isMostlyNew);
      const { width, height } = boundsOf(this.#relaxed);
      const scale = Math.max(ROOM_PER_NODE, (ROOM_PER_NODE * Math.sqrt(keys.length)) / Math.max(1, width, height));
      this.points = this.#relaxed.map(({ x, y }) => ({ x: x * scale, y: y * scale }));
      spread(this.points);
    }
    const bounds = boundsOf(this.points);
    for (const point of this.points) {
      point.x += MARGIN - bounds.x;
      point.y += MARGIN - bounds.y;
    }
    this.ground = { width: bounds.width + 2 * MARGIN, height: bounds.height + 2 * MARGIN };
  }

  /** Nothing, for a node that is not drawn. */
  pointOf(at: readonly number[]): Point | undefined {
    return this.points[this.#places.get(String(at)) ?? -1];
  }

  /** The coordinates of the node that is drawn at a point, if one is. */
  nodeAt(x: number, y: number): number[] | undefined {
    const { at, axes } = this.graph;
    const i = this.points.findIndex((point) => Math.hypot(point.x - x, point.y - y) <= 0.5);
    return i < 0 ? undefined : at.slice(i * axes, (i + 1) * axes);
  }
}

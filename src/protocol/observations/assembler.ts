// Makes observations, for runs and environments alike, of the numbers that core/world/views/senses/ writes.
import { type Contract, type Layout, layoutOf, type TokenGroup, type TokenType } from "./layout.js";
import { CoordinateWays, MeasuredWays, type Row, type Ways } from "./ways.js";

const WORD_BITS = 24;
const NO_GROUP = { offset: 0, count: 0, width: 0 };
type Span = Pick<TokenGroup, "offset" | "count" | "width">;

/** Those that one kind shows: sent as they are, or as the world's `normalize` has made them. */
interface KindMeters {
  scaled: { offset: number; min: number; span: number }[];
  encoded: { offset: number; width: number }[];
}

/** Reads `numbers` from `at` on, a piece at a time. */
export class Assembler {
  readonly layout: Layout;
  numbers: Float64Array = new Float64Array();
  at = 0;
  readonly #contract: Contract;
  readonly #ways: Ways;
  /** Absent where the space itself says which copy of an affordance a body sees. */
  readonly #sitePicker: CoordinateWays | undefined;
  readonly #spans: Record<Exclude<TokenType, "self">, Span>;
  readonly #meters: KindMeters[];

  constructor(contract: Contract) {
    this.#contract = contract;
    const { space } = contract;
    const coordinates = space.form === "coordinates" ? new CoordinateWays(space) : undefined;
    this.#ways = space.form === "measured" ? new MeasuredWays(space) : coordinates!;
    this.#sitePicker = contract.has_sites_in_sight ? undefined : coordinates;
    this.layout = layoutOf(contract);
    const span = (wanted: TokenType): Span => {
      const { offset, count, width } = this.layout.groups.find(({ type }) => type === wanted) ?? NO_GROUP;
      return { offset, count, width };
    };
    this.#spans = {
      meter: span("meter"),
      affordance: span("affordance"),
      body: span("body"),
      item: span("item"),
      effect: span("effect"),
      variable: span("variable"),
      clock: span("clock"),
    };
    this.#meters = contract.kinds.map((kind) => {
      const { offset, width } = this.#spans.meter;
      const shown = kind.meters.map((place) => ({
        ...contract.meters[place - 1]!,
        offset: offset + (place - 1) * width,
      }));
      return {
        scaled: shown.flatMap(({ offset, bounds }) =>
          bounds ? { offset, min: bounds[0], span: bounds[1] - bounds[0] } : [],
        ),
        encoded: shown.flatMap(({ offset, width, bounds }) => (bounds ? [] : { offset, width })),
      };
    });
  }

  next(): number {
    return this.numbers[this.at++]!;
  }

  /** Where the affordances stand, to be handed to `body` for as long as the episode lasts. */
  sites(): Float64Array {
    const start = this.at;
    const count = this.#sitePicker ? this.#spans.affordance.count : 0;
    for (let i = 0; i < count; i++) this.at += 1 + this.numbers[this.at]! * this.#ways.wayLength;
    return this.numbers.slice(start, this.at);
  }

  /** Writes one body's observation and mask at `index` of arrays that hold many. The observation must be all 0. */
  body(sites: Float64Array, rows: Row, masks: Uint8Array, index: number): void {
    const contract = this.#contract;
    const spans = this.#spans;
    const start = index * this.layout.size;
    const { scaled, encoded } = this.#meters[this.next() - 1]!;
    rows[start] = 1;
    this.#ways.standAt(this.numbers, this.at, rows, start + 1);
    this.at += this.#ways.positionLength;
    for (const { offset, min, span } of scaled) {
      rows[start + offset] = 1;
      rows[start + offset + 1] = (this.next() - min) / span;
    }
    for (let i = 0, word = 0; i < contract.actions; i++, word >>= 1) {
      if (i % WORD_BITS === 0) word = this.next() | 0;
      masks[index * contract.actions + i] = word & 1;
    }
    if (contract.has_long_actions) rows[start + 1 + this.#ways.positionLength] = this.next();
    for (const { offset, width } of encoded) this.#token(rows, start + offset, width);
    if (spans.affordance.count > 0) this.#affordances(sites, rows, start + spans.affordance.offset);
    if (spans.body.count > 0) this.#bodies(rows, start + spans.body.offset);
    if (spans.item.count > 0) this.#items(rows, start + spans.item.offset);
    this.#copy(rows, start + spans.effect.offset, spans.effect.count * spans.effect.width);
    for (let i = 0; i < spans.variable.count; i++)
      this.#token(rows, start + spans.variable.offset + i * spans.variable.width, contract.variables[i]!.width);
    if (contract.tells_hour) {
      const [angle, at] = [(2 * Math.PI * this.next()) / 24, start + spans.clock.offset];
      rows[at] = 1;
      rows[at + 1] = Math.sin(angle);
      rows[at + 2] = Math.cos(angle);
    }
  }

  #copy(rows: Row, at: number, count: number): void {
    for (let i = 0; i < count; i++) rows[at + i] = this.numbers[this.at++]!;
  }

  #token(rows: Row, at: number, count: number): void {
    rows[at] = 1;
    this.#copy(rows, at + 1, count);
  }

  #affordances(sites: Float64Array, rows: Row, start: number): void {
    const ways = this.#ways;
    const { count, width } = this.#spans.affordance;
    const picker = this.#sitePicker;
    for (let i = 0, site = 0; i < count; i++) {
      if (picker) {
        const copies = sites[site]!;
        const nearest = picker.nearest(sites, site + 1, copies);
        site += 1 + copies * picker.axes;
        if (nearest < 0) continue;
        picker.write(sites, nearest, rows, start + i * width);
      } else if (this.next()) this.#way(rows, start + i * width);
      else continue;
      rows[start + i * width + ways.width] = 1;
    }
    for (let number = this.next(); number > 0; number = this.next()) {
      const at = start + (number - 1) * width;
      if (rows[at]) this.#copy(rows, at + ways.width, 2);
      else this.at += 2;
    }
  }

  #way(rows: Row, at: number): void {
    this.#ways.write(this.numbers, this.at, rows, at);
    this.at += this.#ways.wayLength;
  }

  #bodies(rows: Row, start: number): void {
    for (let kind = this.next(), at = start; kind > 0; kind = this.next(), at += this.#spans.body.width) {
      this.#way(rows, at);
      rows[at + this.#ways.width + kind - 1] = 1;
    }
  }

  #items(rows: Row, start: number): void {
    const { slots, items } = this.#contract;
    const { count, width } = this.#spans.item;
    for (let i = 0; i < count; i++) {
      const type = this.next();
      if (type === 0) continue;
      this.#way(rows, start + i * width);
      const held = start + i * width + this.#ways.width;
      rows[held] = i < slots ? 1 : 0;
      rows[held + 1] = this.next();
      rows[held + 1 + type] = 1;
      this.#copy(rows, held + 2 + items.length, width - this.#ways.width - 2 - items.length);
    }
  }
}

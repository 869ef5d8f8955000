// The bodies that the host has been told of: all the living, and the latest to have died or left.
import { z } from "zod";
import { Member } from "../protocol/world-messages.js";
import type { BodyName } from "../store/archive.js";

export const MOST_DEPARTED = 2000;

/** Moonvale 0.2.0 forgot no one, and stored only `members`. */
export const RosterState = z.object({
  members: z.array(Member),
  /** The members who have died or left, in the order that they did. */
  departed: z.array(z.int()).optional(),
  /** The highest id that it has had, which may be a forgotten body's. */
  lastBody: z.int().optional(),
});
export type RosterState = z.infer<typeof RosterState>;

export const lastBodyOf = ({ members, lastBody }: RosterState): number =>
  lastBody ?? members.reduce((most, { id }) => Math.max(most, id), 0);

export class Roster {
  readonly #members: Map<number, Member>;
  readonly #departed: Set<number>;
  #lastBody: number;

  constructor(saved: RosterState = { members: [] }) {
    this.#members = new Map(saved.members.map((member) => [member.id, member]));
    this.#departed = new Set(saved.departed ?? saved.members.filter(({ alive }) => !alive).map(({ id }) => id));
    this.#lastBody = lastBodyOf(saved);
  }

  get members(): ReadonlyMap<number, Member> {
    return this.#members;
  }

  get lastBody(): number {
    return this.#lastBody;
  }

  get state(): RosterState {
    return { members: [...this.#members.values()], departed: [...this.#departed], lastBody: this.#lastBody };
  }

  meet(member: Member): void {
    const { id, alive } = member;
    this.#lastBody = Math.max(this.#lastBody, id);
    // A world that is loaded tells again of the dead that it still refers to. The forgotten stay forgotten.
    if (!alive && !this.#members.has(id)) return;
    this.#members.set(id, member);
    if (alive) this.#departed.delete(id);
    else this.#departed.add(id);
  }

  /** Forgets all but the latest to depart and those that are still wanted, and says whom. */
  forget(isWanted: (member: Member) => boolean): BodyName[] {
    const forgotten: BodyName[] = [];
    let spare = this.#departed.size - MOST_DEPARTED;
    for (const id of this.#departed) {
      if (spare-- <= 0) break;
      const member = this.#members.get(id)!;
      if (isWanted(member)) continue;
      this.#members.delete(id);
      this.#departed.delete(id);
      forgotten.push({ id, name: member.name });
    }
    return forgotten;
  }
}

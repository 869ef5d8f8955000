// Whether a checkpoint may be used in a world.
import { MoonvaleError } from "../../errors.js";
import { stableJson } from "../../json.js";
import type { Inspection } from "../../protocol/world-messages.js";
import type { Contract } from "../brains/network.js";
import type { Checkpoint } from "./checkpoint.js";

export type Use = "resume" | "serve" | "transfer";

/** A policy may be served among other bodies, under another law, and whatever is declared about watching or training it. */
const FREE = { resume: [], serve: ["params", "law", "measures", "commands", "training", "starts"] };

/** Those that declare nothing are left out, so that a family which Moonvale gains later refuses no checkpoint. */
export function familiesOf({ families }: Inspection): Record<string, string> {
  return Object.fromEntries(
    families.filter(({ declarations }) => declarations.length > 0).map(({ name, hash }) => [name, hash]),
  );
}

const listed = (names: string[]): string => new Intl.ListFormat("en-GB").format(names);

const levelCalled = (name: string | undefined): string =>
  name === undefined ? "the world's own level" : `the level "${name}"`;

function change({ manifest }: Checkpoint, inspection: Inspection, free: string[]): string | undefined {
  if (manifest.world !== inspection.name)
    return `was trained in the world "${manifest.world}", not in "${inspection.name}"`;
  if (manifest.level !== inspection.level)
    return `was trained at ${levelCalled(manifest.level)}, not at ${levelCalled(inspection.level)}`;
  const families = familiesOf(inspection);
  const changed = Object.keys({ ...families, ...manifest.families }).filter(
    (name) => families[name] !== manifest.families[name] && !free.includes(name),
  );
  return changed.length > 0 ? `was trained before a change to the world's ${listed(changed)}` : undefined;
}

/** A flat brain needs every number in its place. A token brain needs only the same types of token. */
function misfit({ manifest }: Checkpoint, { layout, actions }: Contract): string | undefined {
  if (stableJson(actions) !== stableJson(manifest.actions))
    return `its actions are ${manifest.actions.join(", ")}, and the world's are ${actions.join(", ")}`;
  const shapes = ({ groups }: Contract["layout"]): Map<string, string> =>
    new Map(groups.map(({ type, columns, names }) => [type, stableJson([columns, "pool" in manifest.brain || names])]));
  const [trained, offered] = [shapes(manifest.layout), shapes(layout)];
  const changed = [...new Set([...trained.keys(), ...offered.keys()])].filter(
    (type) => trained.get(type) !== offered.get(type),
  );
  return changed.length > 0 ? `its ${listed(changed)} tokens differ from the world's` : undefined;
}

export function checkFit(checkpoint: Checkpoint, world: Contract & { inspection: Inspection }, use: Use): void {
  const changed = use !== "transfer" && change(checkpoint, world.inspection, FREE[use]);
  const unfit = misfit(checkpoint, world);
  const toTransfer =
    use === "resume"
      ? "start a new training from it with --start-from and --transfer"
      : "add --transfer to use it anyway";
  if (changed)
    throw new MoonvaleError(`${checkpoint.file} ${changed}. Go back to that, or ${unfit ? "train again" : toTransfer}`);
  if (unfit) throw new MoonvaleError(`${checkpoint.file} does not fit this world: ${unfit}. Train again`);
}

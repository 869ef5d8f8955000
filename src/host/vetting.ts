import type { ModelServer } from "../models/server.js";
import type { Vet } from "../run/loop.js";
import { requireModel } from "../models/readiness.js";
import type { RunMinds } from "../scripts/step-machine.js";

/** Refuses a model that a server lacks, and a goal that the body lacks. With no models attached, there are no servers. */
export function vetting({ machines }: RunMinds, servers: readonly ModelServer[] | undefined): Vet {
  const found = new Set<string>();
  return async ({ mind, model }, reading) => {
    const machine = mind === undefined ? undefined : machines.get(mind);
    if (machine?.options.goal !== undefined) machine.checkGoal(await reading());
    if (model === undefined || !servers || found.has(model)) return;
    await requireModel(servers, model);
    found.add(model);
  };
}

import type { ModelServer } from "../ports/models/server.js";
import type { Vet } from "../run/driver.js";
import { requireModel } from "./servers.js";
import type { RunMinds } from "./step-machine.js";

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

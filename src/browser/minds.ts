// Starts a run that has a model, a tape or minds of the page's own. A page that has none of them never fetches this.
import { functionMind, type MindFunction } from "../minds/mind.js";
import type { Servers } from "../models/connect.js";
import { Meter } from "../models/meter.js";
import { Routes } from "../models/routes.js";
import { type LaunchOptions, launchRun } from "../run/launch.js";
import type { Run } from "../run/run.js";

interface Answerers {
  servers: Servers;
  maxCost: number | undefined;
  minds: Record<string, MindFunction>;
}

export function launchWithMinds(
  options: Omit<LaunchOptions, "routes" | "meter" | "minds">,
  { servers, maxCost, minds }: Answerers,
): Promise<Run> {
  const { timer, roles } = options;
  const timeoutMs = 1000 * roles.timeout_seconds;
  return launchRun({
    ...options,
    routes: new Routes(servers, timer),
    meter: new Meter(timer, maxCost),
    minds: Object.fromEntries(
      Object.entries(minds).map(([name, mind]) => [name, functionMind(name, mind, timer, timeoutMs)]),
    ),
  });
}

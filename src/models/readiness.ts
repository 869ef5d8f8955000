import { messageOf, MoonvaleError } from "../errors.js";
import type { Models } from "./settings.js";
import { ollama, ollamaUrl } from "./ollama.js";
import { openai } from "./openai.js";
import type { ModelServer, ServerModel } from "./server.js";

const ROLES = ["hero", "small", "embedding"] as const;
const PATIENCE_MS = 5000;

/** An address with a path, such as `/v1`, speaks OpenAI's protocol; any other is Ollama's. */
export const isOpenAis = (address: string): boolean =>
  URL.canParse(address) && /^https?:/.test(address) && new URL(address).pathname !== "/";

const usualAddress = (): string | undefined => process.env["OLLAMA_HOST"]?.trim() || undefined;

/** Keys come from the environment. */
export function serverAt(address: string): ModelServer {
  return isOpenAis(address) ? openai(address, { key: process.env["OPENAI_API_KEY"] }) : ollamaAt(address);
}

export function ollamaAt(address = usualAddress()): ModelServer {
  return ollama(address, { key: process.env["OLLAMA_API_KEY"] });
}

/** Where scripts find Ollama: at the first of these servers that is one, or else at `OLLAMA_HOST`. */
export function firstOllamaUrl(servers: readonly (string | ModelServer)[] = []): string {
  const first = servers.find((server) => (typeof server === "string" ? !isOpenAis(server) : server.ollamaUrl));
  return typeof first === "object" ? first.ollamaUrl! : ollamaUrl(first ?? usualAddress());
}

export interface Finding {
  ok: boolean;
  /** What was found and, if it is wrong, how to mend it. */
  text: string;
}

const bare = (digest: string): string => digest.toLowerCase().replace("sha256:", "");
const tagged = (name: string): string => (name.includes(":") ? name : `${name}:latest`).toLowerCase();
const modelNamed = (name: string, served: ServerModel[]): ServerModel | undefined =>
  served.find((model) => tagged(model.name) === tagged(name));

function examineRole(
  server: ModelServer,
  role: string,
  wanted: { name: string; digest?: string | undefined },
  found: ServerModel | undefined,
): Finding {
  const what = `the ${role} model ${wanted.name}`;
  if (!found)
    return { ok: false, text: `${what} is missing from ${server.label}: ${server.howToInstall(wanted.name)}` };
  if (wanted.digest === undefined || bare(found.digest ?? "").startsWith(bare(wanted.digest))) {
    return {
      ok: true,
      text: `${what} is on ${server.label}${found.digest ? `, digest ${bare(found.digest).slice(0, 12)}` : ""}`,
    };
  }
  const has = found.digest ? `has ${bare(found.digest).slice(0, 12)}` : "gives no digest";
  return {
    ok: false,
    text: `${what} is pinned at ${wanted.digest}, but ${server.label} ${has}: install the pinned build, or change the pin`,
  };
}

/** Looks at each server. `models` comes back with the digests that the servers gave. */
export async function examine(
  servers: readonly ModelServer[],
  wanted: Models,
): Promise<{ findings: Finding[]; models: Models }> {
  const [findings, models]: [Finding[], Models] = [[], structuredClone(wanted)];
  for (const server of servers) {
    let served: ServerModel[];
    try {
      served = await server.models(AbortSignal.timeout(PATIENCE_MS));
    } catch (error) {
      findings.push({ ok: false, text: `no model server answers at ${messageOf(error)}; ${server.howToStart}` });
      continue;
    }
    findings.push({ ok: true, text: `${server.label} answers, with ${served.length} models` });
    for (const name of ROLES) {
      const role = models[name];
      if (!role) continue;
      const found = modelNamed(role.name, served);
      // The first server's digest becomes the pin for the rest, so that one name never means two models.
      findings.push(examineRole(server, name, role, found));
      if (found?.digest && findings.at(-1)!.ok) role.digest = found.digest;
    }
  }
  return { findings, models };
}

/** Rejects unless every server has this model. */
export async function requireModel(servers: readonly ModelServer[], name: string): Promise<void> {
  for (const server of servers) {
    const served = await server.models(AbortSignal.timeout(PATIENCE_MS));
    const { ok, text } = examineRole(server, "body's", { name }, modelNamed(name, served));
    if (!ok) throw new MoonvaleError(text);
  }
}

export async function readyModels(servers: readonly ModelServer[], wanted: Models): Promise<Models> {
  const { findings, models } = await examine(servers, wanted);
  const problems = findings.filter(({ ok }) => !ok).map(({ text }) => text);
  if (problems.length > 0) throw new MoonvaleError(problems.join("\n"));
  return models;
}

// Which servers have which model. A live run finds that out before its world starts.
import type { Timer } from "../clock.js";
import { messageOf, MoonvaleError } from "../errors.js";
import { allOf, type Servers } from "./connect.js";
import { withRetries } from "./retry.js";
import { FinalFault, ModelFault, type ModelServer, type ServerModel } from "./server.js";
import { type Models, type Role, type RoleName, ROLES } from "./settings.js";

const PATIENCE_MS = 15_000;
/** Any working server can take this, so it tells a bad text from a bad server. */
export const PLAIN_TEXT = "hello";
const MOST_NAMES_SHOWN = 3;

export interface Finding {
  ok: boolean;
  /** What was found and, if it is wrong, how to mend it. */
  text: string;
}

export interface Route {
  servers: ModelServer[];
  digest?: string | undefined;
}

/** What tells one build of a model from another. A name with no digest may mean another model elsewhere. */
export const buildOf = ({ digest, servers }: Route): string =>
  digest ??
  servers
    .map(({ address, label }) => address ?? label)
    .sort()
    .join(" ");

type Lists = Map<ModelServer, ServerModel[]>;

const bare = (digest: string): string => digest.toLowerCase().replace("sha256:", "");
const usualName = (name: string): string => name.toLowerCase().replace(/^models\/|:latest$/g, "");

export const isUnauthorized = (error: unknown): boolean =>
  error instanceof ModelFault && (/^http_40[13]$/.test(error.kind) || /api.key/i.test(error.message));

const isNoSuchModel = ({ kind, message }: ModelFault, model: string): boolean =>
  /^(http_(404|405|501)|malformed|unsupported)$/.test(kind) ||
  (/^http_(400|422|500)$/.test(kind) && message.includes(model));

function whyUnlisted(server: ModelServer, error: unknown): string {
  if (isUnauthorized(error)) return `${messageOf(error)}; ${server.howToAuthorize ?? "give it a key"}`;
  if (/wrong version number/i.test(messageOf(error)))
    return `${server.label} does not speak HTTPS; write http:// for it`;
  return `no model server answers at ${messageOf(error)}; ${server.howToStart}`;
}

function whyMissing(name: string, candidates: ModelServer[], lists: Lists): string {
  const places = candidates.map((server) => {
    const listed = lists.get(server)!.map((model) => model.name);
    const has = listed.length > 0 && listed.length <= MOST_NAMES_SHOWN && !server.ollamaUrl;
    return `${server.label}${has ? `, which has ${listed.join(", ")}` : ""}: ${server.howToInstall(name)}`;
  });
  return `is missing from ${places.join("; and from ")}`;
}

/** The unlisted models that each server has been seen to have. */
const UNLISTED = new WeakMap<ModelServer, Set<string>>();

export class Routes {
  readonly #ofRoles = new Map<RoleName, Route & { name: string }>();
  readonly #ofOthers = new Map<string, Route>();

  constructor(
    readonly servers: Servers,
    readonly timer: Timer,
    readonly notice: (text: string) => void = () => {},
  ) {}

  /** Of the servers that the roles' calls go to. */
  get labels(): string[] {
    return [...new Set([...this.#ofRoles.values()].flatMap(({ servers }) => servers.map(({ label }) => label)))];
  }

  get ownLabels(): Partial<Record<RoleName, string>> {
    return Object.fromEntries(Object.entries(this.servers.own).map(([role, { label }]) => [role, label]));
  }

  /** Looks for each role's model. `models` comes back with the digests that the servers gave. */
  async examine(wanted: Models): Promise<{ findings: Finding[]; models: Models }> {
    const { own, shared } = this.servers;
    const models = structuredClone(wanted);
    const roles = ROLES.filter((role) => models[role]);
    const candidatesOf = (role: RoleName): ModelServer[] => (own[role] ? [own[role]] : shared);
    const { lists, findings } = await this.#list([...new Set(roles.flatMap(candidatesOf))]);
    for (const role of roles) {
      const model = models[role]!;
      const candidates = candidatesOf(role);
      const { route, finding } = await this.#find(
        role,
        model,
        candidates.filter((each) => lists.has(each)),
        lists,
      );
      // A server that did not answer may be the one that has it.
      if (route || candidates.every((each) => lists.has(each))) findings.push(finding);
      if (route) this.#ofRoles.set(role, { ...route, name: model.name });
      if (route?.digest) model.digest = route.digest;
    }
    return { findings, models };
  }

  /** As `examine`, but it rejects with all that is wrong. */
  async ready(wanted: Models): Promise<Models> {
    const { findings, models } = await this.examine(wanted);
    const problems = findings.filter(({ ok }) => !ok).map(({ text }) => text);
    if (problems.length > 0) throw new MoonvaleError([...new Set(problems)].join("\n"));
    return models;
  }

  /** Where a model is, if it has been looked for. */
  known(model: string, role: RoleName = "hero"): Route | undefined {
    const routes = [this.#ofRoles.get(role), ...this.#ofRoles.values()];
    return routes.find((route) => route?.name === model) ?? this.#ofOthers.get(model);
  }

  /** Where a chat model is. One that has no role, such as a body's own, is looked for on every server. */
  async to(model: string, role?: RoleName): Promise<Route> {
    const known = this.known(model, role);
    if (known) return known;
    const { lists, findings } = await this.#list(allOf(this.servers));
    const { route, finding } = await this.#find("body's", { name: model }, [...lists.keys()], lists);
    const outage = findings.find(({ ok }) => !ok);
    if (!route) throw outage ? new ModelFault("unreachable", outage.text) : new FinalFault("missing", finding.text);
    this.#ofOthers.set(model, route);
    return route;
  }

  /** Only throttling is waited out. A server that is not there at the start is a mistake to be told of at once. */
  #patiently<T>(call: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return withRetries(() => call(AbortSignal.timeout(PATIENCE_MS)), {
      timer: this.timer,
      outageMs: 0,
      onPause: (ms, { message }) => this.notice(`waiting ${Math.ceil(ms / 1000)} s, after ${message}`),
    });
  }

  async #list(servers: ModelServer[]): Promise<{ lists: Lists; findings: Finding[] }> {
    const lists: Lists = new Map();
    const findings: Finding[] = [];
    for (const server of servers) {
      try {
        lists.set(server, await this.#patiently((signal) => server.models(signal)));
        findings.push({ ok: true, text: `${server.label} answers, with ${lists.get(server)!.length} models` });
      } catch (error) {
        findings.push({ ok: false, text: whyUnlisted(server, error) });
      }
    }
    return { lists, findings };
  }

  async #find(
    role: RoleName | "body's",
    wanted: Role,
    candidates: ModelServer[],
    lists: Lists,
  ): Promise<{ route?: Route; finding: Finding }> {
    const what = `the ${role} model ${wanted.name}`;
    const entryOn = (server: ModelServer): ServerModel | undefined =>
      lists.get(server)!.find(({ name }) => usualName(name) === usualName(wanted.name));
    const servers = candidates.filter(entryOn);
    for (const server of candidates) {
      const isWorthACall = servers.length === 0 && server.mayHaveUnlisted?.(lists.get(server)!, role === "embedding");
      if (isWorthACall && (await this.#answers(server, wanted, role === "embedding"))) servers.push(server);
    }
    if (servers.length === 0)
      return { finding: { ok: false, text: `${what} ${whyMissing(wanted.name, candidates, lists)}` } };

    // The first server's digest becomes the pin for the rest, so that one name never means two models.
    let pin = wanted.digest;
    for (const server of servers) {
      const digest = entryOn(server)?.digest;
      if (pin !== undefined && !bare(digest ?? "").startsWith(bare(pin))) {
        const has = digest ? `has ${bare(digest).slice(0, 12)}` : "gives no digest";
        const text = `${what} is pinned at ${pin}, but ${server.label} ${has}: install the pinned build, or change the pin`;
        return { finding: { ok: false, text } };
      }
      pin = digest;
    }
    const labels = servers.map(({ label }) => label).join(" and ");
    const text = `${what} is on ${labels}${pin ? `, digest ${bare(pin).slice(0, 12)}` : ""}`;
    return { route: { servers, digest: pin }, finding: { ok: true, text } };
  }

  async #answers(server: ModelServer, { name: model, request }: Role, isForVectors: boolean): Promise<boolean> {
    if (UNLISTED.get(server)?.has(model)) return true;
    const messages = [{ role: "user" as const, content: PLAIN_TEXT }];
    const chat = {
      model,
      messages,
      schema: undefined,
      maxTokens: 16,
      contextTokens: 256,
      temperature: 0,
      seed: 1,
      request,
    };
    try {
      await this.#patiently<unknown>((signal) =>
        isForVectors ? server.embed(model, [PLAIN_TEXT], signal, request) : server.chat(chat, signal, () => {}),
      );
    } catch (error) {
      // Any other failure, such as a wrong key or a field that is refused, is for the real calls to report.
      if (!(error instanceof ModelFault) || isNoSuchModel(error, model)) return false;
    }
    UNLISTED.set(server, new Set(UNLISTED.get(server)).add(model));
    return true;
  }
}

// A script's model calls on a tape. Each fetch is one ask and its landing, and its number stands for the tick.
import { z } from "zod";
import { messageOf, MoonvaleError, UsageError } from "../errors.js";
import { parsedJson } from "../json.js";
import { type Landing, ScriptHeader, type Tape, type TapedCall, TAPE_VERSION } from "../models/tape.js";
import { difference, TapeMismatch } from "../models/call.js";
import { parse } from "../parse.js";
import type { Fetch, FetchRequest, FetchResponse } from "./fetch.js";
import { readTape, recordTape } from "../files/tapes.js";

export interface TapedFetch {
  fetch: Fetch;
  /** `isWhole` is false when an error stopped the script. */
  close(isWhole: boolean): void;
}

const HIDDEN = "[hidden]";
/** Hiding anything shorter would change ordinary words. */
const SHORTEST_SECRET = 8;
const SECRET_HEADER = /auth|key|token|secret|cookie/i;
const SECRET_IN_QUERY = /((?:[?&]|\\u0026)[\w.-]*(?:key|token|sig|signature|secret|password|credential)=)[^&\s"\\]+/gi;
const SECRET_IN_JSON = /("(?:api_?key|\w*_token|token|\w*secret|password)"\s*:\s*")(?:[^"\\]|\\.)+/gi;

const Answer = z.object({ status: z.int(), body: z.string(), base64: z.boolean().optional() });
const NamesModel = z.object({ model: z.string() });
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function asText(body: string | Uint8Array = ""): { body: string; base64?: true } {
  try {
    return { body: typeof body === "string" ? body : UTF8.decode(body) };
  } catch {
    return { body: Buffer.from(body).toString("base64"), base64: true };
  }
}

/** Takes this request's keys, and whatever is named like one, out of a text. */
function hiderFor({ headers, url }: FetchRequest): (text: string) => string {
  const secrets = [
    ...Object.entries(headers).flatMap(([name, value]) => (SECRET_HEADER.test(name) ? value.split(/\s+/) : [])),
    ...[...url.matchAll(SECRET_IN_QUERY)].map(([whole, name]) => whole.slice(name!.length)),
  ].filter((secret) => secret.length >= SHORTEST_SECRET);
  return (text) =>
    secrets
      .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text)
      .replace(SECRET_IN_QUERY, `$1${HIDDEN}`)
      .replace(SECRET_IN_JSON, `$1${HIDDEN}`);
}

/** The server's address is left out, so a tape replays wherever the server was. The breaks make a diff readable. */
function promptOf(request: FetchRequest): string {
  const text = `${request.method} ${request.url.replace(/^\w+:\/\/[^/?]*/, "")}\n${asText(request.body).body}`;
  return hiderFor(request)(text).replace(/\\n|,(?=")/g, "$&\n");
}

function responseOf({ answer }: TapedCall, tape: string): FetchResponse {
  const { status, body, base64 } = parse(Answer, parsedJson(answer), `${tape}: an answer is damaged`);
  return { status, body: base64 ? new Uint8Array(Buffer.from(body, "base64")) : body };
}

/** Answers from the tape, and never reaches the network. */
export function replayFetch(path: string): TapedFetch {
  const tape = readTape(path, ScriptHeader);
  let asked = 0;
  function mismatch(problem: string, diff?: string): TapeMismatch {
    const advice = "Use the script, arguments and database that it was made with, or record over it with --record";
    return new TapeMismatch(`${tape.name}: ${problem}. ${advice}${diff ? `\n${diff}` : ""}`);
  }
  return {
    fetch(request) {
      const [landing, prompt] = [tape.landings.get(asked++), promptOf(request)];
      if (!landing) throw mismatch(`the tape has run out at call ${asked}`, `+ ${prompt.split("\n")[0]}`);
      const { failure, calls } = landing;
      const recorded = failure?.prompt ?? calls[0]?.prompt ?? "";
      if (recorded !== prompt) throw mismatch(`call ${asked} differs from the tape's`, difference(recorded, prompt));
      if (failure) throw new (failure.kind === "refused" ? UsageError : MoonvaleError)(failure.message);
      return responseOf(calls[0]!, tape.name);
    },
    close(isWhole) {
      if (isWhole && asked < tape.landings.size)
        throw mismatch(`the script made ${asked} calls, and the tape holds ${tape.landings.size}`);
    },
  };
}

/** Only a model's answers can be used again. Any other call may lean on what its server remembers, as a fit does. */
function reusable(tapes: Tape<ScriptHeader>[]): Map<string, TapedCall[]> {
  const newest = new Map<string, TapedCall[]>();
  for (const { landings, name } of tapes) {
    const takes = new Map<string, TapedCall[]>();
    for (const call of [...landings.values()].flatMap(({ calls }) => calls)) {
      if (call.model && responseOf(call, name).status === 200 && !call.answer.includes(HIDDEN))
        takes.set(call.prompt, [...(takes.get(call.prompt) ?? []), call]);
    }
    for (const [prompt, calls] of takes)
      newest.set(prompt, [...calls, ...(newest.get(prompt)?.slice(calls.length) ?? [])]);
  }
  return newest;
}

/** Writes each call to the tape as it ends. What an earlier tape at that path holds is not asked again. */
export function recordFetch(path: string, script: string, live: Fetch): TapedFetch {
  const header: ScriptHeader = { tape: "moonvale", version: TAPE_VERSION, script };
  const { writer, earlier } = recordTape(path, header, ScriptHeader, (call) => responseOf(call, path).status < 400);
  const takes = reusable(earlier);
  let asked = 0;
  return {
    async fetch(request) {
      const [seq, prompt, hide] = [asked++, promptOf(request), hiderFor(request)];
      const land = (landing: Pick<Landing, "calls" | "failure">): void =>
        writer.write({ type: "landing", seq, tick: seq, ...landing });
      writer.write({ type: "ask", seq, tick: seq, body: script, job: "fetch" });
      const take = takes.get(prompt)?.shift();
      let response: FetchResponse;
      try {
        response = take ? responseOf(take, path) : await live(request);
      } catch (error) {
        const kind = error instanceof UsageError ? "refused" : "transport";
        land({ calls: [], failure: { kind, message: hide(messageOf(error)), prompt } });
        throw error;
      }
      const { body, base64 } = asText(response.body);
      const answer = JSON.stringify({ status: response.status, body: hide(body), base64 });
      const model = NamesModel.safeParse(parsedJson(asText(request.body).body)).data?.model ?? "";
      land({ calls: [{ model, prompt, answer, cut: false, tokensIn: 0, tokensOut: 0 }] });
      return response;
    },
    close(isWhole) {
      writer.write({ type: "end", tick: asked });
      writer.close(isWhole);
    },
  };
}

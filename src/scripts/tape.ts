// A script's model calls on a tape. Each fetch is one ask and its landing, and its number stands for the tick.
import { z } from "zod";
import { messageOf, MoonvaleError, UsageError } from "../errors.js";
import { parsedJson } from "../json.js";
import { ScriptHeader, type Tape, type TapedCall, TAPE_VERSION } from "../models/tape.js";
import { type Call, callKey, type CallRequest, fromTape, send, TapeMismatch, UNCOUNTED } from "../models/call.js";
import { parse } from "../parse.js";
import { type Fetch, type FetchRequest, type FetchResponse, retryHeaders } from "./fetch.js";
import { isAsInFormat1 } from "./format-1.js";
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

const Answer = z.object({
  status: z.int(),
  headers: z.record(z.string(), z.string()).optional(),
  body: z.string(),
  base64: z.boolean().optional(),
});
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
  const { status, headers, body, base64 } = parse(Answer, parsedJson(answer), `${tape}: an answer is damaged`);
  return { status, headers, body: base64 ? new Uint8Array(Buffer.from(body, "base64")) : body };
}

function callOf(request: FetchRequest, live?: Fetch): CallRequest {
  const model = NamesModel.safeParse(parsedJson(asText(request.body).body)).data?.model ?? "";
  return {
    model,
    prompt: promptOf(request),
    async send() {
      const response = await live!(request);
      const { body, base64 } = asText(response.body);
      const headers = retryHeaders(response);
      const answer = { status: response.status, ...(Object.keys(headers).length > 0 && { headers }) };
      return { text: JSON.stringify({ ...answer, body: hiderFor(request)(body), base64 }), ...UNCOUNTED };
    },
  };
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
    async fetch(request) {
      const landing = tape.landings.get(asked++);
      const call = callOf(request);
      if (!landing) throw mismatch(`the tape has run out at call ${asked}`, `+ ${call.prompt.split("\n")[0]}`);
      const { failure, calls } = landing;
      const taped = failure ? [{ model: call.model, prompt: failure.prompt ?? "", answer: "", ...UNCOUNTED }] : calls;
      if (tape.header.version === 1 && taped[0] && isAsInFormat1(taped[0].prompt, call.prompt))
        call.prompt = taped[0].prompt;
      const answered = await fromTape(taped, (_, diff) => mismatch(`call ${asked} differs from the tape's`, diff))(
        call,
      );
      if (failure) throw new (failure.kind === "refused" ? UsageError : MoonvaleError)(failure.message);
      return responseOf(answered, tape.name);
    },
    close(isWhole) {
      if (isWhole && asked < tape.landings.size)
        throw mismatch(`the script made ${asked} calls, and the tape holds ${tape.landings.size}`);
    },
  };
}

/** A gateway may report a failure inside a 200. In a model's own text, the quotes would be escaped. */
const isSuccess = ({ status, body }: FetchResponse): boolean =>
  status === 200 && !/"error"\s*:\s*[{"]/.test(asText(body).body);

/** The answers to each request, in the order that they were given. A newer tape's come before an older one's. */
function reusable(tapes: Tape<ScriptHeader>[]): Map<string, TapedCall[]> {
  const takes = new Map<string, TapedCall[]>();
  for (const { landings, name } of tapes) {
    const counts = new Map<string, number>();
    for (const call of [...landings.values()].flatMap(({ calls }) => calls)) {
      if (!isSuccess(responseOf(call, name)) || call.answer.includes(HIDDEN)) continue;
      const key = callKey(call);
      const count = counts.get(key) ?? 0;
      takes.set(key, (takes.get(key) ?? []).toSpliced(count, 1, call));
      counts.set(key, count + 1);
    }
  }
  return takes;
}

/** Writes each call to the tape as it ends. What an earlier tape at that path holds is not asked again. */
export function recordFetch(path: string, script: string, live: Fetch): TapedFetch {
  const header: ScriptHeader = { tape: "moonvale", version: TAPE_VERSION, script };
  const { writer, earlier } = recordTape(path, header, ScriptHeader, (call) => responseOf(call, path).status < 400);
  const takes = reusable(earlier);
  // Only a model's answers can be used again. Any other call may lean on what its server remembers, as a fit does.
  const cached: Call = async (call) =>
    (call.model === "" ? undefined : takes.get(callKey(call))?.shift()) ?? send(call);
  let asked = 0;
  return {
    async fetch(request) {
      const at = { seq: asked, tick: asked++ };
      // The script gets the reply as it came, and the tape gets it without its keys.
      let fresh: FetchResponse | undefined;
      const call = callOf(request, async () => (fresh = await live(request)));
      writer.write({ type: "ask", ...at, body: script, job: "fetch" });
      const answered = await cached(call).catch((error: unknown) => {
        const kind = error instanceof UsageError ? "refused" : "transport";
        const failure = { kind, message: hiderFor(request)(messageOf(error)), prompt: call.prompt };
        writer.write({ type: "landing", ...at, calls: [], failure });
        throw error;
      });
      writer.write({ type: "landing", ...at, calls: [answered] });
      return fresh ?? responseOf(answered, path);
    },
    close(isWhole) {
      writer.write({ type: "end", tick: asked });
      writer.close(isWhole);
    },
  };
}

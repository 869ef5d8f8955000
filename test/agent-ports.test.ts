import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { allowNet, createHost, sqlite } from "../src/index.js";
import { on } from "./support/runtimes.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const HAS_LUAJIT = spawnSync("luajit", ["-v"]).status === 0;

/** One step through all three hosted ports. It expects the locals `host`, `db` and `url`. */
const ONE_STEP = `
  local key = "test-key"
  local t = require("tablua").open(db)
  for n = 1, 12 do
    t:state({ task = "past", n = n })
    t:decision({ task = "past", n = n, chosen = "kick", by = "jev" })
    t:outcome({ task = "past", n = n, verb = "kick", outcome = n > 3 and "broken" or "complete" })
  end
  local a = require("agent").new({
    jev = require("ports.jev").new(host, { key = key, url = url .. "/decisions" }),
    mercury = require("ports.mercury").new(host, { key = key, url = url .. "/v1" }),
    learn = require("agent.learn").new({ tablua = t, tabpfn = require("ports.tabpfn").new(host, { key = key, url = url }) }),
    tablua = t,
    rank = true,
  }, {
    allowed = function() return { "kick", "nail" } end,
    question = function() return { kind = "choice", text = "Next?", options = { kick = "", nail = "" } } end,
    state = function() return "A board is loose." end,
    act = function(a, req, _, step) step.outcome, step.note = "complete", a:chat(req, { user = "Report." }) end,
  })
  local req = a:begin("Mend the fence")
  req.stage = "building"
  require("agent.loop").run(a, req, { max_steps = 1 })
  local decision = db:exec('select chosen, "by" from tablua_decision where task = ?', { req.task })[1]
  local summary = require("json").encode({ decision.chosen, decision.by, req.steps[1].note, req.cost })`;

/** A server with the hosted services' protocols. It never answers `/silent`. */
async function mockServices() {
  const seen = new Map<string, { headers: IncomingHttpHeaders; body: string }>();
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const upload = (name: string) => ({ signed_urls: [`${url}/${name}?sig=1`], required_headers: { "x-size": "9" } });
  const replies: Record<string, object> = {
    "/decisions": {
      answers: { next: { choice: "kick", probabilities: { kick: 0.6, nail: 0.4 } } },
      usage: { cost: 0.5 },
    },
    "/v1/chat/completions": { choices: [{ message: { content: "Fixé ✓" } }] },
    "/tabpfn/estimate_cost": { estimated_cost: 10_000 },
    "/tabpfn/prepare_train_set_upload": {
      train_set_upload_id: "a",
      x_train_info: upload("x"),
      y_train_info: upload("y"),
    },
    "/tabpfn/fit": { fitted_train_set_id: "fit", status: "pending", retry_in_secs: 0.01 },
    "/tabpfn/get_fit_status": { status: "completed" },
    "/tabpfn/prepare_test_set_upload": { test_set_upload_id: "b", x_test_info: upload("test") },
    "/tabpfn/predict": {
      prediction: [
        [0.75, 0.25],
        [0.1, 0.9],
      ],
    },
  };
  server.on("request", (request, response) => {
    void text(request).then((body) => {
      const path = request.url ?? "";
      seen.set(path, { headers: request.headers, body });
      if (path === "/silent") return;
      response.statusCode = replies[path] || request.method === "PUT" ? 200 : 404;
      response.end(JSON.stringify(replies[path] ?? {}));
    });
  });
  return { url, seen };
}

async function expectOneStep(run: (url: string) => Promise<unknown>): Promise<void> {
  const { url, seen } = await mockServices();
  expect(JSON.parse(String(await run(url)))).toEqual(["nail", "tabpfn", "Fixé ✓", 0.5]);
  expect(seen.get("/decisions")?.headers).toMatchObject({
    authorization: "Bearer test-key",
    "content-type": "application/json",
  });
  const labels = seen.get("/y?sig=1");
  expect(labels?.body).toBe(`y\n${"1\n".repeat(3)}${"0\n".repeat(9)}`);
  expect(labels?.headers["x-size"]).toBe("9");
  expect(labels?.headers).not.toHaveProperty("authorization");
  expect(labels?.headers).not.toHaveProperty("content-type");
}

test.each(["wasmoon", "fengari"] as const)(
  "an agent on %s takes a step through real HTTP",
  async (runtime) => {
    const host = await createHost({ runtime, db: sqlite(":memory:"), fetch: allowNet(["127.0.0.1"]) });
    onTestFinished(() => host.close());
    const script = `local host, db, url = require("host"), require("host").db, ... ${ONE_STEP} return summary`;
    await expectOneStep((url) => host.eval(script, url));
  },
  30_000,
);

describe.skipIf(!HAS_LUAJIT)("LuaJIT without the host", { timeout: 30_000 }, () => {
  async function luajit(script: string): Promise<string> {
    const setup = `package.path = "core/?.lua;core/?/init.lua;test/lua/?.lua"
      local host, open = require("ports.curl"), require("arock-log.ffi").open`;
    return (await promisify(execFile)("luajit", ["-e", `${setup} ${script}`], { cwd: ROOT })).stdout;
  }

  test("an agent takes a step through curl", async () => {
    await expectOneStep((url) => luajit(`local db, url = open(":memory:"), "${url}" ${ONE_STEP} io.write(summary)`));
  });

  test("curl returns any status, and raises on a timeout", async () => {
    const { url } = await mockServices();
    const output = await luajit(`
      print(host.fetch({ method = "GET", url = "${url}/missing" }).status)
      print(pcall(host.fetch, { method = "GET", url = "${url}/silent", timeout = 0.05 }))`);
    expect(output).toMatch(/^404\nfalse\tfetch failed: Timeout/);
  });

  test("the database port keeps the contract that the host's does", async () => {
    const output = await luajit(`
      package.loaded.host = host
      package.loaded.scenario = function(name, body) host.db = open(":memory:") body() print(name) end
      dofile("test/lua/db_test.lua")`);
    expect(output).toContain("a batch is all or nothing");
  });

  test("a request resumes from its file after the process dies mid-step, and others can attach that file", async () => {
    const folder = mkdtempSync(join(tmpdir(), "moonvale-agent-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const path = JSON.stringify(join(folder, "steps.db"));
    const work = (lastStep: number) => `
      local fakes, t = require("support.fakes"), require("tablua").open(open(${path}))
      local a, req = fakes.agent({ tablua = t, jev = fakes.jev({ fix = 1 }) }, { act = function(_, req, _, step)
        if #req.steps == ${lastStep} then os.exit(3) end
        io.write(#req.steps + 1)
        step.outcome = "complete"
      end })
      req = a:resume("job") or req
      req.task = "job"
      require("agent.loop").run(a, req, { max_steps = 4 })`;
    await expect(luajit(work(2))).rejects.toMatchObject({ code: 3, stdout: "12" });
    expect(await luajit(work(4))).toBe("34");
    const attach = `local t = require("tablua").open(open(":memory:")) t:attach("other", ${path})`;
    expect(await luajit(`${attach} io.write(#t:training("progress").rows)`)).toBe("4");
  });
});

on("lua5.4")("a Lua with no FFI says which port to pass, and learns with no other", async () => {
  const script = `package.path = "core/?.lua;core/?/init.lua" local host = require("host")
    print(select(2, pcall(function() return host.db end)))
    print(#host.ranker:fit({ columns = { "a" }, rows = { { 1 }, { 2 } } }, { 0, 1 }) > 0)`;
  const { stdout } = await promisify(execFile)("lua5.4", ["-e", script], { cwd: ROOT });
  expect(stdout).toMatch(/^Lua 5.4 has no FFI. Use LuaJIT, or set require\("host"\).db to a table.*\ntrue\n$/);
});

// Addresses mean what they mean to psql, which is asked too, on real servers with a private certificate.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { postgres } from "../src/index.js";
import { needs } from "./support/needs.js";
import { hasPostgres, PASSWORD, PostgresServer, UNPRIVILEGED } from "./support/postgres.js";
import { moonvale } from "./support/scratch.js";
import { dbAt, hostAt } from "./support/stores.js";

const hasTools = hasPostgres && ["openssl", "psql"].every((tool) => !spawnSync(tool, ["--version"]).error);
const onServers = needs("PostgreSQL, psql and openssl", hasTools);

const folder = mkdtempSync(join(tmpdir(), "moonvale-tls-"));
const TLS = `-c ssl=on -c ssl_cert_file=${folder}/server.crt -c ssl_key_file=${folder}/server.key`;
const IS_ENCRYPTED = "select ssl::int from pg_stat_ssl where pid = pg_backend_pid()";
let secure: PostgresServer;
let bare: PostgresServer;

beforeAll(async () => {
  if (!hasTools) return;
  chmodSync(folder, 0o777);
  for (const name of ["server", "stranger"]) {
    const made = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key -out ${name}.crt`;
    execFileSync("openssl", [...made.split(" "), "-subj", "/CN=localhost"], { cwd: folder, stdio: "pipe" });
  }
  if (UNPRIVILEGED.uid) chownSync(join(folder, "server.key"), UNPRIVILEGED.uid, UNPRIVILEGED.gid);
  secure = await PostgresServer.create();
  bare = await PostgresServer.create();
  restart(secure, TLS);
}, 120_000);
afterAll(() => {
  for (const server of hasTools ? [secure, bare] : []) server.remove();
  rmSync(folder, { recursive: true });
});
afterEach(() => void vi.unstubAllEnvs());

function restart(server: PostgresServer, settings: string): void {
  server.stop("fast");
  server.start(settings);
}

const at = (server: PostgresServer, query = "", host = "127.0.0.1"): string =>
  `postgres://moonvale:${PASSWORD}@${host}:${server.port}/postgres?${query}`;

/** 1 or 0 for a connection with TLS or without, and "refused" for none. */
async function bothSay(address: string): Promise<{ ours: unknown; psql: unknown }> {
  const { status, stdout } = spawnSync("psql", ["-XAtwc", IS_ENCRYPTED, address], { encoding: "utf8" });
  const rows = Promise.resolve(dbAt(address).exec(IS_ENCRYPTED));
  return {
    ours: await rows.then(([row]) => row!["ssl"]).catch(() => "refused"),
    psql: status === 0 ? Number(stdout) : "refused",
  };
}

onServers("every sslmode connects, encrypts and refuses as psql does", async () => {
  const seen = new Set();
  const roots = ["", `&sslrootcert=${folder}/server.crt`, `&sslrootcert=${folder}/stranger.crt`];
  const places = [
    [secure, "127.0.0.1"],
    [secure, "localhost"],
    [bare, "127.0.0.1"],
  ] as const;
  for (const mode of ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"])
    for (const root of /require|verify/.test(mode) ? roots : [""])
      for (const [server, host] of places) {
        const address = at(server, `sslmode=${mode}${root}`, host);
        const { ours, psql } = await bothSay(address);
        expect(ours, address).toBe(psql);
        seen.add(ours);
      }
  expect(seen).toEqual(new Set([0, 1, "refused"]));
});

onServers("so do no sslmode, PGSSLMODE, and a server that admits only TLS", async () => {
  expect(await bothSay(at(secure))).toEqual({ ours: 1, psql: 1 });
  vi.stubEnv("PGSSLMODE", "require");
  expect(await bothSay(at(secure))).toEqual({ ours: 1, psql: 1 });
  expect(await bothSay(at(bare))).toEqual({ ours: "refused", psql: "refused" });
  writeFileSync(join(folder, "hba"), "hostssl all all 127.0.0.1/32 trust\n");
  restart(secure, `${TLS} -c hba_file=${folder}/hba`);
  onTestFinished(() => restart(secure, TLS));
  expect(await bothSay(at(secure, "sslmode=allow"))).toEqual({ ours: 1, psql: 1 });
});

onServers("a password, a client's certificate and a socket serve as they do in psql", async () => {
  await dbAt(at(secure)).exec("create role ada login password 'a/b @é%'; create role localhost login");
  const rules = ["local all all trust", "hostssl all localhost all cert", "host all ada all scram-sha-256"];
  writeFileSync(join(folder, "hba"), `${rules.join("\n")}\n`);
  const files = `-c hba_file=${folder}/hba -c ssl_ca_file=${folder}/stranger.crt -c unix_socket_directories=${folder}`;
  restart(secure, `${TLS} ${files}`);
  onTestFinished(() => restart(secure, TLS));
  const where = `127.0.0.1:${secure.port}/postgres`;
  const expected = {
    [`postgres://ada:${encodeURIComponent("a/b @é%")}@${where}`]: 1,
    [`postgres://ada:wrong@${where}`]: "refused",
    [`postgres://localhost@${where}?sslcert=${folder}/stranger.crt&sslkey=${folder}/stranger.key`]: 1,
    [`postgres://localhost@${where}`]: "refused",
    [`postgres://ada@/postgres?host=${folder}&port=${secure.port}&sslmode=require`]: 0,
    [`postgres://ada@${encodeURIComponent(folder)}:${secure.port}/postgres`]: 0,
  };
  for (const [address, both] of Object.entries(expected))
    expect(await bothSay(address), address).toEqual({ ours: both, psql: both });
});

onServers("a refusal names its cause and its fix, and no password", async () => {
  const refusals = {
    [at(secure, "sslmode=verify-full")]: "certificate as sslrootcert",
    [at(secure, "ssl=true")]: "certificate as sslrootcert",
    [at(secure, `sslmode=verify-full&sslrootcert=${folder}/server.crt`)]: "or sslmode=verify-ca",
    [at(secure, `sslmode=require&sslrootcert=${folder}/none.crt`)]: "cannot read PostgreSQL's sslrootcert",
    [at(bare, "sslmode=require")]: "Turn its TLS on",
    [at(bare, "sslmode=requier")]: 'Did you mean "require"?',
  };
  for (const [address, fix] of Object.entries(refusals)) {
    const { stderr } = await moonvale(["runs", "--db", address]);
    expect(stderr).toContain(fix);
    expect(stderr).not.toMatch(/sesame|\n +at |Warning/);
  }
});

onServers("of several hosts the one that takes writes is used, and another when that one steps down", async () => {
  const READ_ONLY = "-c default_transaction_read_only=on";
  const address = `postgres://moonvale@127.0.0.1:${bare.port},127.0.0.1:${secure.port}/postgres`;
  const portOf = async (db: ReturnType<typeof dbAt>) =>
    (await db.exec("select inet_server_port() as port"))[0]!["port"];
  const db = dbAt(address);
  expect(await portOf(db)).toBe(bare.port);

  restart(bare, READ_ONLY);
  onTestFinished(() => restart(bare, ""));
  await expect.poll(() => portOf(db)).toBe(secure.port);
  expect(await portOf(dbAt(`${address}?target_session_attrs=any`))).toBe(bare.port);
  const inQuery = `postgres:///postgres?user=moonvale&host=127.0.0.1,127.0.0.1&port=${bare.port},${secure.port}`;
  expect(await portOf(dbAt(inQuery))).toBe(secure.port);
  await expect(portOf(dbAt(`${address}?target_session_attrs=standby`))).rejects.toThrow(
    /not standby; 127.*not standby/,
  );
});

test("the address to resume with keeps its checks, and loses its passwords", () => {
  const { label } = postgres("postgres://ada:sesame@a:1,b/runs?password=sesame&sslmode=verify-full&sslpassword=sesame");
  expect(label).toBe("postgres://ada@a:1,b/runs?sslmode=verify-full");
});

test("hosts and ports that do not pair are refused", () => {
  expect(() => postgres("postgres:///runs?host=a,b,c&port=1,2")).toThrow(/3 hosts and 2 ports/);
  expect(() => postgres("postgres://a:port,b/runs")).toThrow(/not a PostgreSQL address/);
});

const SCHEMAS = `select table_name as name, table_schema as schema from information_schema.tables
  where table_name in ('runs', 'notes', 'sources') order by 1, 2`;
const NOTE = `local db = require("host").db
  db:exec("create table if not exists notes (n integer)")
  db:exec("insert into notes values (1)")
  return { #db:exec("select * from notes"), db:exec("select * from sources")[1].theirs }`;

async function runOn(address: string) {
  const host = await hostAt(address);
  const run = await host.found("orchard");
  await run.advance(5);
  await run.close();
  return host;
}

onServers("beside another program's tables the runs get a schema of their own, and scripts keep theirs", async () => {
  const address = await bare.database();
  await dbAt(address).exec("create table sources (theirs text); insert into sources values ('kept')");
  expect(await (await hostAt(address)).eval(NOTE)).toEqual([1, "kept"]);
  await Promise.all([runOn(address), runOn(address)]);
  const host = await runOn(address);
  expect(await host.eval(NOTE)).toEqual([2, "kept"]);
  expect(await host.runs()).toHaveLength(3);
  expect(await dbAt(address).exec(SCHEMAS)).toEqual([
    { name: "notes", schema: "public" },
    { name: "runs", schema: "moonvale_runs" },
    { name: "sources", schema: "moonvale_runs" },
    { name: "sources", schema: "public" },
  ]);
});

onServers("runs that are already stored stay where they are", async () => {
  const address = await bare.database();
  await runOn(address);
  await dbAt(address).exec("create schema moonvale_runs");
  expect(await (await runOn(address)).runs()).toHaveLength(2);
});

onServers("a user who may not make that schema is told what to ask for", async () => {
  const address = await bare.database();
  await dbAt(address).exec("create role guest login; create table runs (theirs text)");
  await expect(runOn(address.replace("moonvale:", "guest:"))).rejects.toThrow(/needs the schema moonvale_runs.*denied/);
});

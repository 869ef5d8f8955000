import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { postgres } from "../../src/index.js";
import { freePort } from "./free-port.js";

const DEBIAN = "/usr/lib/postgresql";
const BIN = [
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []),
  ...(process.env.PATH ?? "").split(delimiter),
].find((folder) => existsSync(join(folder, "initdb")));

export const hasPostgres = BIN !== undefined;
export const PASSWORD = "hunter2-sesame";

/** PostgreSQL will not run as root, and root may write to any folder. */
export const UNPRIVILEGED = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

/** A server of a test file's own, on a loopback port. */
export class PostgresServer {
  readonly #folder = mkdtempSync(join(tmpdir(), "moonvale-postgres-"));
  #databases = 0;

  private constructor(readonly port: number) {
    chmodSync(this.#folder, 0o777);
    this.#run("initdb", "--username=moonvale", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync");
    this.start();
  }

  static async create(): Promise<PostgresServer> {
    return new PostgresServer(await freePort());
  }

  /** `more` are further options for the server. */
  start(more = ""): void {
    const settings = `-p ${this.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off ${more}`;
    this.#run("pg_ctl", "start", "--wait", `--log=${join(this.#folder, "log")}`, `--options=${settings}`);
  }

  /** `immediate` is as good as a crash. */
  stop(mode: "fast" | "immediate"): void {
    this.#run("pg_ctl", "stop", "--wait", `--mode=${mode}`);
  }

  /** The address of a new, empty database. */
  async database(): Promise<string> {
    const [name, base] = [`test_${++this.#databases}`, `postgres://moonvale:${PASSWORD}@127.0.0.1:${this.port}`];
    const db = postgres(`${base}/postgres`);
    await db.exec(`create database ${name}`);
    await db.close?.();
    return `${base}/${name}`;
  }

  remove(): void {
    this.stop("immediate");
    rmSync(this.#folder, { recursive: true });
  }

  #run(program: string, ...args: string[]): void {
    const env = { PGDATA: join(this.#folder, "data") };
    execFileSync(join(BIN!, program), args, { ...UNPRIVILEGED, env, cwd: this.#folder, stdio: "pipe" });
  }
}

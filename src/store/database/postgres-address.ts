// A PostgreSQL address, read as psql reads it. `pg` takes one host only, and has its own meanings for `sslmode`.
import { existsSync, readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import type pg from "pg";
import { hint, messageOf, UsageError } from "../../errors.js";

// The last is `pg`'s own.
const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full", "no-verify"] as const;
const SESSIONS = ["any", "read-write", "read-only", "primary", "standby"] as const;
export type Session = (typeof SESSIONS)[number];

/** The values of `pg`'s `ssl`. */
const SSL_SYNONYMS: Record<string, string> = { true: "verify-full", 1: "verify-full", false: "disable", 0: "disable" };

/** The parameters that are not left to `pg`, and the variable that stands in for each. */
const VARIABLES = {
  host: "PGHOST",
  port: "PGPORT",
  options: "PGOPTIONS",
  sslmode: "PGSSLMODE",
  sslrootcert: "PGSSLROOTCERT",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslnegotiation: "PGSSLNEGOTIATION",
  target_session_attrs: "PGTARGETSESSIONATTRS",
};
/** A label is offered as the address to resume with, which must be as safe as this one. */
const SHOWN = new Set([...Object.keys(VARIABLES), "ssl", "user"]);
type Parameters = Partial<Record<keyof typeof VARIABLES, string>>;

export interface PostgresAddress {
  /** It holds no password. */
  label: string;
  /** What a server must be, to be used. */
  session: Session;
  /** For each host in turn, the ways to connect: with TLS and without, where the mode allows both. */
  ways(): { host: string; configs: pg.ClientConfig[] }[];
}

const notAnAddress = (): UsageError =>
  new UsageError(
    "this is not a PostgreSQL address. Write postgres://USER:PASSWORD@HOST:PORT/NAME, with %2F for /, %23 for # and %3F for ? in the password",
  );

function oneOf<T extends string>(name: string, value: string, choices: readonly T[]): T {
  const found = choices.find((choice) => choice === value);
  if (!found) throw new UsageError(`PostgreSQL's ${name} cannot be "${value}". ${hint(value, [...choices])}`);
  return found;
}

/** A file that was named must be there. The usual one need not be. */
function pemOf(name: string, path: string | undefined, usual: string): string | undefined {
  const file = path ?? join(homedir(), ".postgresql", usual);
  try {
    return path !== undefined || existsSync(file) ? readFileSync(file, "utf8") : undefined;
  } catch (error) {
    throw new UsageError(`cannot read PostgreSQL's ${name}: ${messageOf(error)}. Name a file that can be read`);
  }
}

function tlsWays(mode: (typeof SSL_MODES)[number], given: Parameters): (ConnectionOptions | false)[] {
  if (mode === "disable") return [false];
  const own = {
    cert: pemOf("sslcert", given.sslcert, "postgresql.crt"),
    key: pemOf("sslkey", given.sslkey, "postgresql.key"),
  };
  const unchecked = { ...own, rejectUnauthorized: false };
  if (mode === "allow") return [false, unchecked];
  if (mode === "prefer") return [unchecked, false];
  if (mode === "no-verify") return [unchecked];
  if (given.sslrootcert === "system") return [own];
  const ca = pemOf("sslrootcert", given.sslrootcert, "root.crt");
  // A public authority signs for anyone, so with those the name is always checked.
  if (ca === undefined) return [mode === "require" ? unchecked : own];
  return [mode === "verify-full" ? { ...own, ca } : { ...own, ca, checkServerIdentity: () => undefined }];
}

/** Each as a URL has it. Hosts and ports in the query come before those at the head of the address. */
function hostsOf(authority: string, query: URLSearchParams, given: Parameters): string[] {
  const written = authority.split(",").map((each) => /^(.*?)(?::(\d*))?$/.exec(each)!);
  const inUrl = (host: string): string => (isIPv6(host) ? `[${host}]` : encodeURIComponent(host));
  const isWritten = written.some(([, host]) => host) && !query.get("host");
  const names = isWritten ? written.map(([, host = ""]) => host) : (given.host ?? "localhost").split(",").map(inUrl);
  const hasPorts = written.some(([, , port]) => port) && !query.get("port");
  const ports = hasPorts ? written.map(([, , port = ""]) => port) : (given.port ?? "").split(",");
  if (ports.length > 1 && ports.length !== names.length)
    throw new UsageError(
      `this address has ${names.length} hosts and ${ports.length} ports. Give one port, or one each`,
    );
  return names.map((name, index) => `${name || "localhost"}:${(ports[index] ?? ports[0]) || 5432}`);
}

export function postgresAddress(url: string): PostgresAddress {
  const parts = /^postgres(?:ql)?:\/\/(?:([^/?#]*)@)?([^/?#]*)(\/[^?#]*)?(?:\?([^#]*))?/i.exec(url);
  // An unescaped / ? or # would end the host early, and part of the password would pass for the port or the name.
  const isCutShort = /^\w+:\/\/[^@/?#]*:[^@/?#]*[/?#][^=]*@/.test(url);
  if (!parts || isCutShort) throw notAnAddress();
  const [, account, authority = "", path = "", search = ""] = parts;
  const query = new URLSearchParams(search);
  const given: Parameters = Object.fromEntries(
    Object.entries(VARIABLES).map(([name, variable]) => [name, query.get(name) || process.env[variable] || undefined]),
  );
  const hosts = hostsOf(authority, query, given);
  if (!hosts.every((host) => URL.canParse(`postgres://${host}`))) throw notAnAddress();

  const needsCheck = given.sslrootcert === "system" || given.sslnegotiation === "direct";
  const named = query.get("sslmode") || query.get("ssl") || given.sslmode || (needsCheck ? "verify-full" : "prefer");
  const mode = oneOf("sslmode", Object.hasOwn(SSL_SYNONYMS, named) ? SSL_SYNONYMS[named]! : named, SSL_MODES);
  // A run writes, so of several servers it needs the one that takes writes.
  const session = given.target_session_attrs ?? (hosts.length > 1 ? "read-write" : "any");

  const shown = search.split("&").filter((pair) => SHOWN.has(pair.split("=")[0]!));
  for (const name of [...Object.keys(VARIABLES), "ssl", "uselibpqcompat"]) query.delete(name);
  // URL escapes what `pg` would otherwise take as a reason to escape the whole address again.
  const stringFor = (host: string): string =>
    new URL(`postgres://${account ?? ""}@${host}${path}?${query.toString()}`).href;
  const user = account?.split(":")[0];
  const shared = { options: given.options, sslnegotiation: given.sslnegotiation } as pg.ClientConfig;
  return {
    label: `postgres://${user ? `${user}@` : ""}${authority}${path}${shown.length > 0 ? `?${shown.join("&")}` : ""}`,
    session: oneOf("target_session_attrs", session, SESSIONS),
    ways: () =>
      hosts.map((host) => ({
        host,
        // A socket's name is a path, and it has no TLS.
        configs: tlsWays(/^%2f/i.test(host) ? "disable" : mode, given).map((ssl) => ({
          ...shared,
          connectionString: stringFor(host),
          ssl,
        })),
      })),
  };
}

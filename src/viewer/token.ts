// The secret in the viewer's address. It is kept in one file for each user, so a bookmark outlasts the viewer.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf } from "../index.js";
import { createPrivateFile, createPrivateFolder, makePrivate } from "../files/private.js";

const newToken = (): string => randomBytes(16).toString("hex");

function keptToken(): string {
  const path = join(process.env["XDG_STATE_HOME"] || join(homedir(), ".local", "state"), "moonvale", "viewer-token");
  createPrivateFolder(dirname(path));
  createPrivateFile(path, `${newToken()}\n`);
  makePrivate(path);
  const token = readFileSync(path, "utf8").trim();
  if (!/^[0-9a-f]{32}$/.test(token)) throw new Error(`${path} is damaged. Delete it`);
  return token;
}

/** With nowhere to keep one, as in a container with no home, the viewer has a token of its own. */
export function viewerToken(): string {
  try {
    return keptToken();
  } catch (error) {
    process.emitWarning(`The viewer cannot keep its token, so a bookmark will not outlast it: ${messageOf(error)}`);
    return newToken();
  }
}

/** Whether the path and query of a request carry the token. */
export function carries(target: string, token: string): boolean {
  const given = Buffer.from(new URLSearchParams(target.split("?")[1]).get("token") ?? "");
  return given.length === token.length && timingSafeEqual(given, Buffer.from(token));
}

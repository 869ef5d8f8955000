import { Ollama } from "ollama/browser";
import type { HostOptions } from "./options.js";

/** Ollama's own client knows every way in which an address may be written. */
class Address extends Ollama {
  get url(): string {
    return this.config.host;
  }
}

/**
 * The Ollama of scripts and step machines: the host's first server with no path, or else that of `OLLAMA_HOST`.
 * An address that cannot be read is passed on as it is, since most hosts never call it.
 */
export function ollamaUrl({ servers = [] }: HostOptions): string {
  const named = servers.find((server): server is string => typeof server === "string" && !/[^/]\/[^/]/.test(server));
  const host = named ?? (process.env["OLLAMA_HOST"]?.trim() || undefined);
  try {
    const { origin, pathname } = new URL(new Address({ host }).url);
    return origin + pathname.replace(/\/$/, "");
  } catch {
    return host!;
  }
}

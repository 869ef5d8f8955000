// From the addresses that a page gives to its servers. A page fetches this only for a live run.
import { UsageError } from "../errors.js";
import { allOf, connect, type Network, openaiUrl } from "../models/connect.js";
import { SERVICE_NAMES } from "../models/services.js";
import { ollama, openai } from "./servers.js";

const PAGE_NETWORK: Network = {
  serverAt(address, keyVariable) {
    if (keyVariable !== undefined || SERVICE_NAMES.some((name) => name === address))
      throw new UsageError(
        "a page has no environment to take a key from. Use service(name, { key }) or openai(url, { key })",
      );
    const url = address.startsWith("/") ? address : openaiUrl(address);
    return url === undefined ? ollama(address) : openai(url);
  },
};

export function connectPage(options: Parameters<typeof connect>[0]) {
  const { servers, changes } = connect(options, PAGE_NETWORK);
  return { servers, changes, serverCount: allOf(servers).length };
}

// llama.cpp's own server, started for one test on a free loopback port.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished, vi } from "vitest";
import { freePort } from "./free-port.js";

export const LLAMA_SERVER = process.env.MOONVALE_TEST_LLAMA_SERVER;

/** `file` is a GGUF, and is served under `name`. */
export async function llamaServer(file: string, name: string, ...flags: string[]) {
  const port = await freePort();
  const args = [
    "-m",
    file,
    "--alias",
    name,
    "--host",
    "127.0.0.1",
    "--port",
    `${port}`,
    "-t",
    "1",
    "-np",
    "1",
    ...flags,
  ];
  const isUp = () =>
    fetch(`http://127.0.0.1:${port}/health`).then(
      ({ ok }) => ok,
      () => false,
    );
  let child: ChildProcess;
  const server = {
    url: `http://127.0.0.1:${port}/v1`,
    async start() {
      child = spawn(LLAMA_SERVER!, args, { stdio: "ignore" });
      await vi.waitUntil(isUp, { timeout: 60_000, interval: 100 });
    },
    async stop() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
  };
  onTestFinished(() => server.stop());
  await server.start();
  return server;
}

import { UsageError } from "../../index.js";
import { serveEnvironment } from "../../learn/index.js";

export default async function serveEnv(): Promise<void> {
  if (process.stdin.isTTY) throw new UsageError("serve-env is started by the Python package. See docs/python.md");
  // A Ctrl-C is for the program that started this one, which may well go on. Its end closes stdin.
  process.on("SIGINT", () => {});
  await serveEnvironment(process.stdin, process.stdout);
}

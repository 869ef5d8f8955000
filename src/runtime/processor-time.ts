// How much processor time a Lua's thread or process has used. It is read from outside, since a Lua in an endless loop
// answers nothing.
import { execFile } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { basename } from "node:path";
import { promisify } from "node:util";

/** Linux counts in hundredths of a second, whatever the rate of its own timer. */
const MS_PER_COUNT = 10;

function countedByLinux(task: string): number {
  const stat = readFileSync(`/proc/${task}/stat`, "latin1");
  // The second field is the program's name in brackets, which may hold spaces. The times are the 14th and 15th.
  const [user, system] = stat
    .slice(stat.lastIndexOf(")") + 2)
    .split(" ")
    .slice(11);
  return (Number(user) + Number(system)) * MS_PER_COUNT;
}

/** `ps` writes [[days-]hours:]minutes:seconds, and on macOS and the BSDs the seconds have a fraction. */
export async function countedByPs(pid: number): Promise<number> {
  const { stdout } = await promisify(execFile)("ps", ["-o", "time=", "-p", String(pid)]);
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = stdout.split(/[-:]/).map(parseFloat).reverse();
  return 1000 * (seconds + 60 * (minutes + 60 * (hours + 24 * days)));
}

export async function processorMsOfProcess(pid: number): Promise<number> {
  return process.platform === "linux" ? countedByLinux(String(pid)) : countedByPs(pid);
}

/** The system's number for the calling thread, or 0 where it does not tell. */
export function ownThreadId(): number {
  try {
    return Number(basename(readlinkSync("/proc/thread-self")));
  } catch {
    return 0;
  }
}

/** A worker has `cpuUsage` from Node 22.19 on. */
type Thread = { threadId: number; cpuUsage?: () => Promise<NodeJS.CpuUsage> };

/** Where neither the system nor Node tells one thread's time, the whole process's is the nearest bound on it. */
export async function processorMsOfThread(worker: Thread, systemId: number): Promise<number> {
  if (systemId !== 0) return countedByLinux(`self/task/${systemId}`);
  const { user, system } = (await worker.cpuUsage?.()) ?? process.cpuUsage();
  return (user + system) / 1000;
}

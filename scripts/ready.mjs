// Makes a clone ready to run: installs what it lacks, and builds.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isInstalled = changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json");

// Installing builds too, through `prepare`.
execSync(isInstalled ? "npm run --silent build" : "npm ci --include=dev", { stdio: ["ignore", 2, 2] });

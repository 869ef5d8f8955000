// Runs the Python package's own checks, with the Python that MOONVALE_PYTHON names.
import { execFile, spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { needs } from "./support/needs.js";
import { ROOT } from "./support/scratch.js";

const PYTHON = process.env.MOONVALE_PYTHON ?? "python3";
const LOOK =
  "from importlib.util import find_spec; assert all(map(find_spec, ['pettingzoo', 'pytest', 'ruff', 'mypy']))";
const withPython = needs('pip install -e "./python[dev]"', spawnSync(PYTHON, ["-c", LOOK]).status === 0);

for (const command of ["pytest -q", "ruff check", "ruff format --check", "mypy"]) {
  withPython(
    `the Python package passes ${command}`,
    async () => {
      const failure = await new Promise((resolve) =>
        execFile(PYTHON, ["-m", ...command.split(" ")], { cwd: join(ROOT, "python") }, (error, stdout, stderr) =>
          resolve(error && stdout + stderr),
        ),
      );
      expect(failure).toBeNull();
    },
    300_000,
  );
}

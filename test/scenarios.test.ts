import { join, relative } from "node:path";
import { describe, test } from "vitest";
import { scenarioFiles, scenariosIn } from "../src/index.js";
import { ROOT } from "./support/scratch.js";

for (const file of ["worlds", "template", "examples/tavern"].flatMap((folder) => scenarioFiles(join(ROOT, folder)))) {
  const scenarios = await scenariosIn(file);
  describe(relative(ROOT, file), () => scenarios.forEach(({ name, run }) => test(name, run)));
}

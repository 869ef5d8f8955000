// Names each training by the settings that set it apart from others like it.
import { stableJson, type TrainingRecord } from "../index.js";

type Setting = [name: string, value: string];

function flattened(table: object, prefix = ""): Setting[] {
  return Object.entries(table).flatMap(([key, value]: [string, unknown]): Setting[] =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? flattened(value, `${prefix}${key}.`)
      : [[prefix + key, typeof value === "string" ? value : stableJson(value)]],
  );
}

/** A training's own settings go by the names that `--with` takes. */
const settingsOf = ({ settings: { training, ...rest } = {} }: TrainingRecord): Setting[] =>
  flattened({ ...(training as object), ...rest });

/** How often each list of words is among `lists`. */
function tally(lists: string[][]): (...words: string[]) => number {
  const counts = new Map<string, number>();
  for (const key of lists.map((words) => JSON.stringify(words))) counts.set(key, (counts.get(key) ?? 0) + 1);
  return (...words) => counts.get(JSON.stringify(words)) ?? 0;
}

/** No two have the same `title` and `label`. */
export function labelled(records: TrainingRecord[]) {
  const trainings = records.map((record) => ({
    ...record,
    title: record.level ? `${record.world}, ${record.level}` : record.world,
    settings: settingsOf(record),
  }));
  const count = tally(
    trainings.flatMap(({ title, algorithm, settings }) => [
      ...(settings.length > 0 ? [[title, algorithm]] : []),
      ...settings.flatMap(([name, value]) => [
        [title, algorithm, name],
        [title, algorithm, name, value],
      ]),
    ]),
  );
  const described = trainings.map((training) => {
    const { title, algorithm, seed, settings } = training;
    const peers = count(title, algorithm);
    // A setting goes without saying if all its peers have it, and most of them with this value.
    const unusual = settings.filter(
      ([name, value]) => count(title, algorithm, name) < peers || count(title, algorithm, name, value) <= peers / 2,
    );
    return { ...training, label: [algorithm, `seed ${seed}`, ...unusual.map((each) => each.join(" = "))].join(", ") };
  });
  const namesakes = tally(described.map(({ title, label }) => [title, label]));
  return described.map((each) =>
    namesakes(each.title, each.label) > 1 ? { ...each, label: `${each.label} (${each.id.slice(0, 6)})` } : each,
  );
}

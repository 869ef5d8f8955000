// Reads the names that a world gives to things, as far as everyday English goes.

/** A name as it is written for people: "DRINK_WATER" is "drink water". */
export const plainName = (name: string): string =>
  (name === name.toUpperCase() ? name.toLowerCase() : name).replaceAll("_", " ");

/** "shopping" may be "shop", "baking" "bake", and "berries" "berry". */
const stemsOf = (word: string): string[] => [
  word,
  word.replace(/s$|ing$/, ""),
  word.replace(/es$|(?<=(.))\1ing$/, ""),
  word.replace(/ing$/, "e"),
  word.replace(/ies$/, "y"),
];

/**
 * Makes a table, of values and the words for each, into a look-up by name. The last word that it knows decides, since
 * a "garden gate" is a gate, and where a thing is does not count: "stove in kitchen" is a stove.
 */
export function byWords<Value>(table: [value: Value, words: string][]): (name: string) => Value | undefined {
  const values = new Map(table.flatMap(([value, words]) => words.split(" ").map((word) => [word, value])));
  const found = new Map<string, Value | undefined>();
  return (name) => {
    if (!found.has(name)) {
      const words = name
        .toLowerCase()
        .split(" in ")[0]!
        .split(/\P{L}+/u);
      found.set(
        name,
        values.get(
          words
            .toReversed()
            .flatMap(stemsOf)
            .find((stem) => values.has(stem)) ?? "",
        ),
      );
    }
    return found.get(name);
  };
}

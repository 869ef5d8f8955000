// The core's Lua as a page fetches it: in a few packs, so that a world pays only for the features that it uses.
// scripts/bundle.mjs writes them.

export const ENGINE_PACK = "engine";

/** The first pattern that fits a module's name gives its pack. Any other module is in the engine's. */
const PACKS: [modules: RegExp, pack: string][] = [
  [/^world\.space\.tiled/, "tiled"],
  [/^world\.(space\.graph|mechanics\.(links|networks)$)/, "graphs"],
  [
    /^world\.(space|mechanics)\.(areas|knowledge|landmark.*|layout|named_args|nesting|object.*|places|surroundings|terrain)$|^world\.mechanics\.moves$/,
    "places",
  ],
  [/^world\.(mechanics\.(clock|conversations|notes|schedules|ties)|sim\.activity|values\.times)$/, "daily-life"],
  [/^world\.mechanics\.(?!queries$)/, "declarations"],
  [/^world\.views\.(identity|life|map_scene|scene|seat|senses)/, "views"],
  [/^mind\.(?!servers$|tape$)/, "minds"],
  [/^(pretty|sandbox\.sampling|world\.(evaluate|sim\.trace|views\.shapes))$/, "debugging"],
  [/^world\.save\.(defaults|migration|missed|names|patch|refit|relocate|restore|unflatten)$/, "loading"],
  [/^unicode/, "unicode"],
  // What only another host runs, though a world may `require` any of it.
  [
    /^(agent|arock-log|calendar|host$|host\.s|mind|ports|ranker|scenario|tablua(?!\.statements$)|world$|world\.(forking|lanes|save\.(slot|trail)))/,
    "rest",
  ],
];

export const packOf = (module: string): string => PACKS.find(([modules]) => modules.test(module))?.[1] ?? ENGINE_PACK;

/** A pack is each module's name and then its source, with this between them all. */
export const SEPARATOR = "\f";

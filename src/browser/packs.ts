// The core's Lua as a page fetches it: in a few packs, so that a world pays only for the features that it uses.
// scripts/bundle.mjs writes them. Each address is spelt out, since that is how a bundler finds the file.

export const ENGINE_PACK = new URL("./assets/engine.txt", import.meta.url);

/** The first pattern that fits a module's name gives its pack. Any other module is in the engine's. */
const PACKS: [modules: RegExp, pack: URL][] = [
  [/^world\.space\.tiled/, new URL("./assets/tiled.txt", import.meta.url)],
  [/^world\.(space\.graph|mechanics\.(links|networks)$)/, new URL("./assets/graphs.txt", import.meta.url)],
  [
    /^world\.(space|mechanics)\.(areas|knowledge|landmark.*|layout|named_args|nesting|object.*|places|surroundings|terrain)$|^world\.mechanics\.moves$/,
    new URL("./assets/places.txt", import.meta.url),
  ],
  [
    /^world\.(mechanics\.(clock|conversations|notes|schedules|ties)|sim\.activity|values\.times)$/,
    new URL("./assets/daily-life.txt", import.meta.url),
  ],
  [/^world\.mechanics\.(?!queries$)/, new URL("./assets/declarations.txt", import.meta.url)],
  [/^world\.views\.(identity|map_scene|scene|senses)/, new URL("./assets/views.txt", import.meta.url)],
  [/^mind\.(?!servers$|tape$)/, new URL("./assets/minds.txt", import.meta.url)],
  [/^unicode/, new URL("./assets/unicode.txt", import.meta.url)],
  // What only another host runs, though a world may `require` any of it.
  [
    /^(agent|arock-log|calendar|host\.s|mind|ports|scenario|tablua(?!\.statements$)|world$|world\.(forking|lanes|save\.trail))/,
    new URL("./assets/rest.txt", import.meta.url),
  ],
];

export const packOf = (module: string): URL => PACKS.find(([modules]) => modules.test(module))?.[1] ?? ENGINE_PACK;

/** A pack is each module's name and then its source, with this between them all. */
export const SEPARATOR = "\f";

// A stored run as one page, which opens from disk with no server: the viewer itself, and the answers that it needs.
import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { type Host, MoonvaleError, type Review } from "../index.js";
import { LocalPaths } from "../local-paths.js";
import { type Decision, explained, successorIn } from "./decisions.js";
import { frameOf, type Picture, type Setting } from "./frame.js";
import { methodsOver, type Methods } from "./methods.js";
import { OpenRuns, type Sight } from "./open-runs.js";
import { pageFiles } from "./server.js";
import { type Happening, happenings, type Mark, marksOf } from "./story.js";

const MOST_PICTURES = 3000;
const FEWEST_PICTURES = 100;
/** Of the parts that change from one picture to the next, before they are packed. */
const PICTURE_BYTES = 12 * 2 ** 20;
const MOST_DECISIONS = 5000;
const MOST_HAPPENINGS = 20_000;
const MOST_CHART_POINTS = 600;

/** What an exported page holds. */
export interface Exported {
  record: Pick<Awaited<ReturnType<Host["storedRun"]>>, "run" | "world" | "seed" | "tick">;
  first: number;
  outcome: string | undefined;
  setting: Setting;
  /** Each is a tick, and the places in `parts` of its picture without the scene, and then of each of `sceneKeys`. */
  pictures: [tick: number, ...parts: number[]][];
  sceneKeys: string[];
  /** As JSON. Most of a picture is as it was in the last, and is kept once. */
  parts: string[];
  /** Newest first, as are the decisions. */
  story: Happening[];
  decisions: Decision[];
  marks: Mark[];
  samples: Awaited<ReturnType<Methods["samples"]>>;
  /** A Tiled map's, in base64. */
  images: Record<string, string>;
  /** What there was no room for, in words. */
  cuts: string[];
}

type Pictures = Pick<Exported, "pictures" | "sceneKeys" | "parts">;

/** As many as there is room for, evenly spread, and the last. */
async function picturesOf(openRuns: OpenRuns, run: string, first: number, last: number): Promise<Pictures> {
  const [places, sceneKeys, pictures] = [new Map<string, number>(), new Set<string>(), [] as Pictures["pictures"]];
  let bytes = 0;
  const placeOf = (value: unknown): number => {
    const text = JSON.stringify(value ?? null);
    if (!places.has(text)) bytes += text.length;
    return places.get(text) ?? places.set(text, places.size).size - 1;
  };
  for (let tick = first; ;) {
    const {
      scene,
      stamp: _,
      ...rest
    } = (await openRuns.look({ run, tick }, (sight) => frameOf(sight, {}))).picture as Picture;
    for (const key of Object.keys(scene)) sceneKeys.add(key);
    pictures.push([tick, placeOf(rest), ...[...sceneKeys].map((key) => placeOf(scene[key as keyof typeof scene]))]);
    if (tick === last) return { pictures, sceneKeys: [...sceneKeys], parts: [...places.keys()] };
    const affordable = Math.max(FEWEST_PICTURES, Math.min(MOST_PICTURES, (PICTURE_BYTES * pictures.length) / bytes));
    tick = Math.min(last, tick + Math.ceil((last - first) / affordable));
  }
}

async function decisionsOf(host: Host, run: string, { onlooker }: Sight, review: Review): Promise<Decision[]> {
  const rows = await onlooker.proposals({ before: MOST_DECISIONS + 1 });
  const traces = rows.length > 0 ? await review.traces(rows.at(-1)!.id) : undefined;
  const decisions: Decision[] = [];
  for (const row of rows) {
    const trace = traces?.get(row.id);
    decisions.push({ ...(await explained(host, run, onlooker, row)), trace, successor: successorIn(rows, row, trace) });
  }
  return decisions.reverse();
}

async function gathered(openRuns: OpenRuns, review: Review, name: string): Promise<Exported> {
  const { host } = openRuns;
  const { run, world, seed, tick } = await host.storedRun(name);
  const pictures = await picturesOf(openRuns, run, review.firstTick, tick);
  await openRuns.surveyed(run);
  const [methods, images] = [methodsOver(openRuns), {} as Exported["images"]];
  for (const { image } of (await openRuns.look({ run }, ({ onlooker }) => onlooker.looks())).tiles?.sheets ?? [])
    images[image] = await methods.tileImage({ run, image }).catch(() => "");
  return openRuns.look({ run }, async (sight) => {
    const { setting, outcome } = await frameOf(sight, {});
    const story = await happenings(sight);
    const every = setting!.looks.measure_every;
    const { proposals } = sight.onlooker.counts;
    return {
      record: { run, world, seed, tick },
      first: sight.first,
      outcome,
      setting: setting!,
      ...pictures,
      story: story.slice(-MOST_HAPPENINGS),
      decisions: await decisionsOf(host, run, sight, review),
      marks: await marksOf(await openRuns.rows(run)),
      samples: await methods.samples({
        run,
        everyTicks: every * Math.ceil(tick / every / MOST_CHART_POINTS || 1),
      }),
      images,
      cuts: [
        ...(story.length > MOST_HAPPENINGS
          ? [`the first ${MOST_HAPPENINGS} of ${story.length} entries of the story`]
          : []),
        ...(proposals > MOST_DECISIONS ? [`the first ${MOST_DECISIONS} of ${proposals} decisions`] : []),
      ],
    };
  });
}

function packed(exported: Exported): string {
  const paths = new LocalPaths();
  paths.shorten(exported.setting.world.params.flatMap((param) => [param.value, param.default]));
  paths.shorten(exported.decisions.flatMap(({ model, policy }) => [model, policy?.checkpoint]));
  return gzipSync(paths.json(exported)).toString("base64");
}

/** The run's texts are packed, so none of them is ever markup. The policy lets only the page's own script run. */
function pageWith(data: string): string {
  const files = pageFiles();
  const inlined = (text: string): string =>
    text.replace(/\/[\w-]+\.(?:svg|woff2)/g, (path) => {
      const file = files.get(path);
      return file ? `data:${file.type};base64,${file.bytes.toString("base64")}` : path;
    });
  const html = files.get("/")?.bytes.toString();
  if (!html) throw new MoonvaleError("the viewer's page has not been built. Run: npm run build");
  const textAt = (attribute: RegExp): string => inlined(files.get(attribute.exec(html)![1]!)!.bytes.toString());
  const script = textAt(/src="(\S+\.js)"/).replace(/<(?=\/script|!--)/gi, "\\x3c");
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data:; font-src data:`;
  return inlined(html)
    .replace("<title>", `<meta http-equiv="content-security-policy" content="${policy}" />\n<title>`)
    .replace(/<link rel="stylesheet".*>/, () => `<style>${textAt(/href="(\S+\.css)"/)}</style>`)
    .replace(
      /<script.*<\/script>/,
      () => `<script type="text/plain" id="run">${data}</script>\n<script type="module">${script}</script>`,
    );
}

/**
 * A stored run as one HTML file, with its map, timeline, story, decisions and charts.
 * @example writeFileSync("run.html", await exportPage(host, "last"));
 */
export async function exportPage(host: Host, run: string): Promise<string> {
  const [openRuns, review] = [new OpenRuns(host), await host.review(run)];
  try {
    return pageWith(packed(await gathered(openRuns, review, run)));
  } finally {
    await Promise.all([openRuns.close(), review.close()]);
  }
}

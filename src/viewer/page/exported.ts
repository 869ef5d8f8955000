// Answers the page's calls from the run that is packed into it, where it has been exported and has no server.
import { matcher, pageByTick, pageOf, saysAt } from "../search.js";
import type { Exported, Methods, Picture } from "./protocol.js";

type Answers = { [Name in keyof Methods]?: (params: Parameters<Methods[Name]>[0]) => unknown };

const packed = document.getElementById("run")?.textContent;
export const isExported = typeof packed === "string";

async function unpacked(text: string): Promise<Exported> {
  const bytes = Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json() as Promise<Exported>;
}

function pictureAt({ pictures, sceneKeys, parts }: Exported, tick: number): Picture {
  const [at, ...places] = pictures.findLast(([each]) => each <= tick) ?? pictures[0]!;
  const [rest, ...values] = places.map((place) => (JSON.parse(parts[place]!) as unknown) ?? undefined);
  const scene = Object.fromEntries(values.map((value, i) => [sceneKeys[i], value]));
  return { ...(rest as Picture), scene: scene as Picture["scene"], stamp: String(at) };
}

function answersFrom(data: Exported): Answers {
  const { record, first, setting, story, decisions } = data;
  const now = ({ tick = record.tick }: { tick?: number | undefined }): number =>
    Math.max(first, Math.min(tick, record.tick));
  // What is done during a tick shows after it, but for what was done from outside before it began.
  const madeBy = (tick: number) =>
    decisions.filter(
      (row) => row.tick < tick || (row.tick === tick && (row.kind === "direct" || tick === record.tick)),
    );
  return {
    featured: () => ({ server: "", run: record.run }),
    record: () => record,
    tileImage: ({ image }) => data.images[image],
    marks: () => data.marks,
    samples: () => data.samples,
    frame(at) {
      const [tick, picture] = [now(at), pictureAt(data, now(at))];
      return {
        tick,
        first,
        last: record.tick,
        outcome: tick === record.tick ? data.outcome : undefined,
        isPresent: false,
        setting: at.setting ? undefined : setting,
        picture: picture.stamp === at.picture ? undefined : picture,
        cuts: data.cuts,
      };
    },
    story(at) {
      const [matches, before] = [matcher(at.search), Math.min(now(at), at.before ?? Infinity)];
      return pageByTick(
        story.filter(
          ({ tick, text, isNote }) => (tick < before || (isNote && tick === now(at) && !at.before)) && matches(text),
        ),
      );
    },
    ledger: (at) =>
      pageOf(
        madeBy(now(at)).filter(({ ok }) => !(ok && at.onlyRefused)),
        at.before,
      ),
    decision: (at) => madeBy(now(at)).find(({ id }) => id === at.id) ?? null,
    behind: ({ by, said }) => decisions.find(({ body, trace }) => body === by && saysAt(trace, said))?.id ?? null,
  };
}

const answers = packed ? unpacked(packed).then(answersFrom) : undefined;

export async function answerFromExport(method: keyof Methods, params: unknown): Promise<unknown> {
  const answer = (await answers)?.[method];
  if (!answer) throw new Error("an exported page does not hold this");
  return answer(params as never);
}

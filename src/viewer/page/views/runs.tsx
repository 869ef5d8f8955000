import { Play } from "lucide-preact";
import { useState } from "preact/hooks";
import { useCall } from "../asking.js";
import { order, type Result } from "../link.js";
import { Empty, Pending, SearchBox, Tag } from "../parts/controls.js";
import { Paging } from "../parts/paging.js";
import { amend, change, go, hrefOf, route, useInAddress } from "../route.js";
import { dated, figure, paramsText, shortId } from "../words.js";

const REST_MS = 3000;
const TROUBLES = ["faults", "refusals", "defaults"] as const;

type Listed = Result<"runs">["items"][number];

const TONES = {
  live: "good",
  paused: "warn",
  failed: "bad",
  ended: "accent",
  queued: "",
  open: "",
  stopped: "",
} as const;

function Status({ run: { status, outcome, error } }: { run: Listed }) {
  return (
    <span title={status === "open" ? "Another program is running it, or it was killed" : error}>
      <Tag tone={TONES[status]}>{outcome ?? status}</Tag>
    </span>
  );
}

function Worlds() {
  const [{ data: worlds = [] }, [isStarting, setStarting]] = [useCall("worlds", {}), useState(false)];
  async function start(world: string): Promise<void> {
    setStarting(true);
    const run = await order("start", { world });
    if (run) go({ run });
    else setStarting(false);
  }
  return (
    <section aria-label="Start a world">
      <h1>Start a world</h1>
      <p class="faint">
        These come with Moonvale, and start on their habits. For your own: <code>moonvale view PATH</code>
      </p>
      <div class="worlds">
        {worlds.map((world) => (
          <button key={world} type="button" disabled={isStarting} onClick={() => void start(world)}>
            <Play size={13} /> {world}
          </button>
        ))}
      </div>
    </section>
  );
}

function Table({ runs }: { runs: Listed[] }) {
  return (
    <div class="card scrolls">
      <table>
        <thead>
          <tr>
            <th>Run</th>
            <th>Status</th>
            <th class="number">Ticks</th>
            <th class="number">Seed</th>
            <th class="number">Faults</th>
            <th class="number">Refusals</th>
            <th class="number">Defaults</th>
            <th>Settings</th>
            <th>Started</th>
          </tr>
        </thead>
        <tbody>
          {runs.map((run) => (
            <tr key={run.run}>
              <th scope="row">
                <a href={hrefOf({ run: run.run })}>
                  {run.world} <code>{shortId(run.run)}</code>
                </a>
              </th>
              <td>
                <Status run={run} />
              </td>
              <td class="number">{figure(run.tick)}</td>
              <td class="number">{run.seed}</td>
              {TROUBLES.map((name) => (
                <td key={name} class="number">
                  {run.troubles ? figure(run.troubles[name]) : "–"}
                </td>
              ))}
              <td class="wraps">
                {paramsText(run.params)}{" "}
                {run.parent && (
                  <a class="faint" href={hrefOf({ run: run.run, beside: run.parent })}>
                    forked from {shortId(run.parent)} at {figure(run.forkedAt ?? 0)}
                  </a>
                )}
              </td>
              <td class="faint">{dated(run.startedAt)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Runs() {
  const [[search, setSearch], { before }] = [useInAddress("find"), route.value];
  const answer = useCall("runs", { search, before }, REST_MS);
  const { items: runs, hasMore } = answer.data ?? {};
  return (
    <main class="page">
      <Worlds />
      <section aria-label="Stored runs">
        <header>
          <h1>Stored runs</h1>
          <SearchBox
            label="Find a run"
            value={search}
            onInput={(text) => (setSearch(text), amend({ before: undefined }))}
          />
        </header>
        {!runs ? (
          <Pending answer={answer} />
        ) : runs.length > 0 ? (
          <Table runs={runs} />
        ) : (
          <Empty>
            {before
              ? "There are no older ones."
              : search
                ? "No run has all of those words. Try a world, a status, the start of an id, “seed 3” or “cap=20”."
                : "Nothing has been run with this database yet."}
          </Empty>
        )}
        <Paging
          before={before}
          next={hasMore ? runs!.at(-1)!.run : undefined}
          onTurn={(before) => change({ before })}
        />
      </section>
    </main>
  );
}

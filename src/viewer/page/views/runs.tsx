import { Play } from "lucide-preact";
import { useState } from "preact/hooks";
import { useCall } from "../asking.js";
import { order, type Result } from "../link.js";
import { Empty, Pending, SearchBox, Tag } from "../parts/controls.js";
import { go, hrefOf } from "../route.js";
import { dated, figure, paramsText, shortId } from "../words.js";

const REST_MS = 3000;
const TROUBLES = ["faults", "refusals", "defaults"] as const;

function Status({ run: { isLive, status, outcome, error } }: { run: Result<"runs">["runs"][number] }) {
  if (isLive) return <Tag tone="good">live</Tag>;
  return (
    <span title={error}>
      <Tag tone={status === "failed" ? "bad" : status === "ended" ? "accent" : ""}>{outcome ?? status}</Tag>
    </span>
  );
}

export function Runs() {
  const [answer, [search, setSearch]] = [useCall("runs", {}, REST_MS), useState("")];
  if (!answer.data) return <Pending answer={answer} />;
  const { worlds, runs } = answer.data;
  const found = runs.filter((run) =>
    `${run.world} ${run.run} ${paramsText(run.params)}`.toLowerCase().includes(search.toLowerCase()),
  );
  const start = (world: string): void => void order("start", { world }).then((run) => run && go({ run }));
  return (
    <main class="page">
      <section aria-label="Start a world">
        <h1>Start a world</h1>
        <p class="faint">
          These come with Moonvale, and start on their habits. For your own: <code>moonvale view PATH</code>
        </p>
        <div class="worlds">
          {worlds.map((world) => (
            <button key={world} type="button" onClick={() => start(world)}>
              <Play size={13} /> {world}
            </button>
          ))}
        </div>
      </section>
      <section aria-label="Stored runs">
        <header>
          <h1>Stored runs</h1>
          <SearchBox label="Find a run" value={search} onInput={setSearch} />
        </header>
        {found.length === 0 ? (
          <Empty>
            {runs.length === 0
              ? "Nothing has been run with this database yet."
              : `None of the latest ${runs.length} runs matches.`}
          </Empty>
        ) : (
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
                {found.map((run) => (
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
        )}
      </section>
    </main>
  );
}

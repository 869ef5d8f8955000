import { useState } from "preact/hooks";
import { usePanel } from "../asking.js";
import { Empty, Pending } from "../parts/controls.js";
import { Decisions } from "./rows.js";
import type { PanelProps } from "./side.js";

export function Ledger({ pane }: PanelProps) {
  const [[onlyRefused, setOnlyRefused], [before, setBefore]] = [useState(false), useState<number>()];
  const answer = usePanel(pane, "ledger", { onlyRefused, before });
  const { rows, hasMore } = answer.data ?? {};
  return (
    <>
      <div class="segments" role="group" aria-label="Which decisions">
        {[false, true].map((only) => (
          <button
            key={only}
            type="button"
            aria-pressed={only === onlyRefused}
            onClick={() => (setOnlyRefused(only), setBefore(undefined))}
          >
            {only ? "Refused" : "All"}
          </button>
        ))}
      </div>
      {!rows && <Pending answer={answer} />}
      {rows?.length === 0 && (
        <Empty>
          {onlyRefused
            ? "The seam has refused nothing."
            : "Nothing has been proposed. A habit’s steps leave no row; a mind’s and yours do."}
        </Empty>
      )}
      {rows && <Decisions pane={pane} rows={rows} />}
      <p class="line paging">
        {before !== undefined && (
          <button type="button" onClick={() => setBefore(undefined)}>
            Newest
          </button>
        )}
        {hasMore && (
          <button type="button" onClick={() => setBefore(rows!.at(-1)!.id)}>
            Older
          </button>
        )}
      </p>
    </>
  );
}

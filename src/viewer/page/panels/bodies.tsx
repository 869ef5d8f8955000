import { useState } from "preact/hooks";
import { usePanel } from "../asking.js";
import { Avatar, Bar, Empty, Pending, SearchBox, Tag } from "../parts/controls.js";
import { showBody } from "../route.js";
import { figure } from "../words.js";
import type { PanelProps } from "./side.js";

export function Bodies({ pane }: PanelProps) {
  const [search, setSearch] = useState("");
  const answer = usePanel(pane, "roster", { search });
  const { figures, total = 0 } = answer.data ?? {};
  return (
    <>
      <SearchBox label="Find a body" value={search} onInput={setSearch} />
      {!figures && <Pending answer={answer} />}
      {figures?.length === 0 && <Empty>{search ? "No body has that name." : "There is no one here."}</Empty>}
      <ul class="rows">
        {figures?.map(({ id, name, kind, alive, has_left, profile, doing, state }) => {
          const [lowest] = state.filter(({ share }) => share !== undefined).sort((a, b) => a.share! - b.share!);
          return (
            <li key={id} class={alive ? "" : "gone"}>
              <button type="button" onClick={() => showBody(id)}>
                <Avatar name={name} colour={pane.colourOf(id, kind, name)} />
                <span class="grow">
                  <strong>{name}</strong>
                  <small>{[profile ?? kind, doing?.verb].filter(Boolean).join(" · ")}</small>
                </span>
                {!alive && <Tag>{has_left ? "left" : "dead"}</Tag>}
                {alive && lowest && (
                  <span class="gauge">
                    <small>{lowest.name}</small>
                    <Bar share={lowest.share!} />
                  </span>
                )}
              </button>
            </li>
          );
        })}
      </ul>
      {figures && total > figures.length && (
        <Empty>and {figure(total - figures.length)} more, which a search finds</Empty>
      )}
    </>
  );
}

import { computed } from "@preact/signals";
import { useState } from "preact/hooks";
import { isExported } from "../exported.js";
import { press, useKeys } from "../keys.js";
import type { Pane } from "../pane.js";
import type { Playhead } from "../playhead.js";
import { amend, route, wholeOf } from "../route.js";
import { Bodies, Body } from "./bodies.js";
import { Decision, Ledger } from "./decision.js";
import { Measures } from "./measures.js";
import { Minds } from "./minds.js";
import { News } from "./news.js";
import { Story } from "./story.js";

const TABS = isExported
  ? ["story", "decisions", "charts"]
  : ["story", "bodies", "news", "decisions", "minds", "charts"];
const MOST_FEW = 60;

const asked = computed(() => TABS.find((name) => name === route.value.tab));
const [body, decision] = [computed(() => wholeOf(route.value.body)), computed(() => wholeOf(route.value.decision))];

/** A search and a page belong to their panel. */
const open = (tab: string | undefined): void => amend({ tab, find: undefined, before: undefined });

export interface PanelProps {
  pane: Pane;
  playhead: Playhead;
}

/** The panel with most to say about a world: its talk, the measures of its crowd, or else its few bodies. */
function usualTab(pane: Pane): string {
  const { hasPersonas, world } = pane.setting.peek()!;
  if (hasPersonas) return "story";
  if (isExported) return world.measures.length > 0 ? "charts" : "story";
  return world.measures.length > 0 && pane.picture.peek()!.scene.bodies.alive > MOST_FEW ? "charts" : "bodies";
}

function Panel({ tab, other, ...props }: PanelProps & { tab: string; other: Pane | undefined }) {
  switch (tab) {
    case "bodies":
      return body.value ? <Body key={body.value} id={body.value} {...props} /> : <Bodies {...props} />;
    case "decisions":
      return decision.value ? <Decision key={decision.value} id={decision.value} {...props} /> : <Ledger {...props} />;
    case "news":
      return <News {...props} />;
    case "minds":
      return <Minds {...props} />;
    case "charts":
      return <Measures playhead={props.playhead} other={other} />;
    default:
      return <Story {...props} />;
  }
}

export function Side(props: PanelProps & { other: Pane | undefined }) {
  const [usual] = useState(() => usualTab(props.pane));
  const tab = asked.value ?? usual;
  useKeys(Object.fromEntries(TABS.map((name, i) => [String(i + 1), () => open(name)])));
  const shift = (by: number) => (): void => {
    const name = TABS.at((TABS.indexOf(tab) + by) % TABS.length);
    open(name);
    document.getElementById(`tab-${name}`)?.focus();
  };
  return (
    <aside class="side-panel">
      <div
        role="tablist"
        aria-label="Panels"
        onKeyDown={(event) => press(event, { ArrowLeft: shift(-1), ArrowRight: shift(1) })}
      >
        {TABS.map((name) => (
          <button
            key={name}
            id={`tab-${name}`}
            type="button"
            role="tab"
            aria-selected={name === tab}
            tabIndex={name === tab ? 0 : -1}
            onClick={() => open(name)}
          >
            {name[0]!.toUpperCase() + name.slice(1)}
          </button>
        ))}
      </div>
      <div key={tab} role="tabpanel" aria-labelledby={`tab-${tab}`} tabIndex={0}>
        <Panel tab={tab} {...props} />
      </div>
    </aside>
  );
}

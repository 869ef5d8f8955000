import { computed } from "@preact/signals";
import { Keyboard, Moon, Sun, X } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { isExported } from "./exported.js";
import icon from "./icon.svg";
import { useKeys } from "./keys.js";
import { call, complaint, link } from "./link.js";
import { IconButton } from "./parts/controls.js";
import { Help } from "./parts/help.js";
import { amend, go, hrefOf, type Route, route } from "./route.js";
import { isDark, toggleTheme } from "./theme.js";
import { Runs } from "./views/runs.js";
import { Sweeps } from "./views/sweeps.js";
import { Trainings } from "./views/trainings.js";
import { World } from "./views/world.js";
import { sentence } from "./words.js";

const VIEWS = [
  { name: "runs", label: "Runs", View: Runs },
  { name: "sweeps", label: "Sweeps", View: Sweeps },
  { name: "training", label: "Training", View: Trainings },
];

const [viewName, shownRun] = [computed(() => route.value.view), computed(() => route.value.run)];

/** Where each view was left, so that its link leads back there. */
const places = new Map<string, Route>();
route.subscribe((place) => {
  const name = VIEWS.find((view) => view.name === place.view)?.name ?? (place.run && "world");
  if (name) places.set(name, place);
});

let knownServer: string | undefined;

/** Opens on the server's own run. A page that was following a world moves on to the next server's, too. */
async function findBearings(): Promise<void> {
  const { server, run: featured } = await call("featured", {});
  const [{ view, run, tick, tab }, isAnother] = [route.peek(), (knownServer ?? server) !== server];
  knownServer = server;
  if (VIEWS.some(({ name }) => name === view)) return;
  if (!run) amend(featured ? { run: featured } : { view: "runs" });
  else if (isAnother && featured && featured !== run && tick === undefined) go({ run: featured, tab });
}

function Views() {
  const shown = VIEWS.find(({ name }) => name === route.value.view)?.name ?? "world";
  const views = places.has("world") ? [{ name: "world", label: "World" }, ...VIEWS] : VIEWS;
  return (
    <nav aria-label="Views">
      {views.map(({ name, label }) => (
        <a
          key={name}
          href={hrefOf(places.get(name) ?? { view: name })}
          aria-current={name === shown ? "page" : undefined}
        >
          {label}
        </a>
      ))}
    </nav>
  );
}

export function App() {
  const [isHelping, setHelping] = useState(false);
  const [view, run] = [VIEWS.find(({ name }) => name === viewName.value), shownRun.value];
  useKeys({ "?": () => setHelping(true) });
  useEffect(() => {
    if (link.value === "open") findBearings().catch(() => {});
  }, [!view && !run, link.value]);

  return (
    <>
      <header class="top">
        <a class="brand" href={hrefOf(isExported ? {} : { view: "runs" })} aria-label="Moonvale">
          <img src={icon} alt="" width={24} height={24} />
          <span>Moonvale</span>
        </a>
        {isExported ? <nav /> : <Views />}
        <IconButton class="wide-only" icon={Keyboard} label="Keys" hint="?" onClick={() => setHelping(true)} />
        <IconButton
          icon={isDark.value ? Sun : Moon}
          label={isDark.value ? "Light theme" : "Dark theme"}
          onClick={toggleTheme}
        />
      </header>
      {link.value === "lost" && (
        <p class="strip" role="alert">
          Moonvale has stopped or cannot be reached, so this is the last that was seen. The page keeps trying. If
          Moonvale is running, open the address that it printed.
        </p>
      )}
      {view ? <view.View /> : run && <World key={run} run={run} />}
      {complaint.value && (
        <div class="toast" role="alert">
          <p>{sentence(complaint.value)}</p>
          <IconButton icon={X} label="Dismiss" onClick={() => (complaint.value = undefined)} />
        </div>
      )}
      {isHelping && <Help onClose={() => setHelping(false)} />}
    </>
  );
}

import { useCall } from "../asking.js";
import { seriesColour } from "../colours.js";
import { Chart } from "../parts/chart.js";
import { Empty, Facts, Pending, Tag } from "../parts/controls.js";
import { amend, route } from "../route.js";
import { counted, dated } from "../words.js";
import { ListPage } from "./list-page.js";

const REST_MS = 3000;
const FIRST = ["eval_reward", "eval_life", "reward", "life"];
const TONES = { open: "good", failed: "bad", stopped: "", ended: "" } as const;

function Curves({ id }: { id: string }) {
  const rivalId = route.value.with;
  const answer = useCall("training", { id, with: rivalId }, REST_MS);
  if (!answer.data) return <Pending answer={answer} />;
  const { own, rival, others } = answer.data;
  const shown = rival ? [own, rival] : [own];
  const rank = (name: string): number => FIRST.indexOf(name) >>> 0;
  const names = [...new Set(shown.flatMap(({ curves }) => Object.keys(curves)))].sort((a, b) => rank(a) - rank(b));
  // One that lacks a curve keeps its place in the legend, which so tells whose the other line is.
  const linesOf = (name: string) =>
    shown.map(({ title, label, curves: { [name]: curve } }, i) => ({
      label: rival && rival.title !== own.title ? `${title}: ${label}` : label,
      colour: seriesColour(i),
      xs: curve?.steps ?? [],
      ys: curve?.values ?? [],
    }));
  return (
    <>
      <header>
        <div>
          <h1>
            {own.title} <Tag tone={TONES[own.status]}>{own.status === "open" ? "running" : own.status}</Tag>
          </h1>
          <p class="faint">
            {own.label} · {counted(own.steps, "step")} · <code>{own.checkpoint}</code>
          </p>
        </div>
        {others.length > 0 && (
          <select
            aria-label="Compare with"
            value={rivalId ?? ""}
            onChange={(event) => amend({ item: id, with: event.currentTarget.value || undefined })}
          >
            <option value="">Compare with…</option>
            {others.map((each) => (
              <option key={each.id} value={each.id}>
                {each.title}: {each.label}
              </option>
            ))}
          </select>
        )}
      </header>
      {rivalId !== undefined && !others.some((each) => each.id === rivalId) && (
        <p class="caution" role="alert">
          There is no other training “{rivalId}” in this database to compare with.
        </p>
      )}
      {names.length === 0 && <Empty>It has yet to report a point.</Empty>}
      <div class="charts">
        {names.map((name) => (
          <Chart
            key={name}
            title={name.replace(/^eval_/, "evaluated ").replaceAll("_", " ")}
            xName="step"
            height={190}
            lines={linesOf(name)}
          />
        ))}
      </div>
      {own.settings.length > 0 && (
        <details class="settings">
          <summary>Its settings</summary>
          <Facts of={own.settings} />
        </details>
      )}
    </>
  );
}

export function Trainings() {
  return (
    <ListPage
      answer={useCall("trainings", { before: route.value.before }, REST_MS)}
      title="Trainings"
      example="moonvale train survival"
      entry={({ title, label, startedAt }) => [title, `${label} · ${dated(startedAt)}`]}
    >
      {(id) => <Curves id={id} />}
    </ListPage>
  );
}

import { useState } from "preact/hooks";
import { useCall } from "../asking.js";
import { seriesColour } from "../colours.js";
import type { Result } from "../link.js";
import { Chart } from "../parts/chart.js";
import { Empty, Tag } from "../parts/controls.js";
import { counted, dated } from "../words.js";
import { ListPage } from "./list-page.js";

const REST_MS = 3000;
const FIRST = ["eval_reward", "eval_life", "reward", "life"];

type Training = Result<"trainings">[number];

const titleOf = ({ world, level }: Training): string => (level ? `${world}, ${level}` : world);
const labelOf = ({ algorithm, seed }: Training): string => `${algorithm}, seed ${seed}`;

function Curves({ training, all }: { training: Training; all: Training[] }) {
  const [rivalId, setRival] = useState("");
  const rival = all.find(({ id }) => id === rivalId);
  const { data: own } = useCall("curves", { training: training.id }, training.status === "open" ? REST_MS : undefined);
  const { data: other } = useCall("curves", rival && { training: rival.id });
  const rank = (name: string): number => FIRST.indexOf(name) >>> 0;
  const names = Object.keys(own ?? {}).sort((a, b) => rank(a) - rank(b));
  const linesOf = (name: string) =>
    [own?.[name], other?.[name]].flatMap((curve, i) =>
      curve
        ? [{ label: labelOf([training, rival][i]!), colour: seriesColour(i), xs: curve.steps, ys: curve.values }]
        : [],
    );
  return (
    <>
      <header>
        <div>
          <h1>
            {titleOf(training)}{" "}
            <Tag tone={training.status === "failed" ? "bad" : training.status === "open" ? "good" : ""}>
              {training.status}
            </Tag>
          </h1>
          <p class="faint">
            {labelOf(training)} · {counted(training.steps, "step")} · <code>{training.checkpoint}</code>
          </p>
        </div>
        {all.length > 1 && (
          <select aria-label="Compare with" value={rivalId} onChange={(event) => setRival(event.currentTarget.value)}>
            <option value="">Compare with…</option>
            {all
              .filter((each) => each !== training)
              .map((each) => (
                <option key={each.id} value={each.id}>
                  {titleOf(each)}: {labelOf(each)}
                </option>
              ))}
          </select>
        )}
      </header>
      {own && names.length === 0 && <Empty>It has yet to report a point.</Empty>}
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
    </>
  );
}

export function Trainings() {
  const answer = useCall("trainings", {}, REST_MS);
  return (
    <ListPage
      answer={answer}
      title="Trainings"
      example="moonvale train survival"
      entry={(each) => [titleOf(each), `${labelOf(each)} · ${dated(each.startedAt)}`]}
    >
      {(training) => <Curves training={training} all={answer.data!} />}
    </ListPage>
  );
}

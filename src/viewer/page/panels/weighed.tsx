// What a step machine or a trained policy made of its choices.
import type { Decision } from "../protocol.js";
import { Bar, Section } from "../parts/controls.js";

const SETTLED_BY: Record<string, string> = {
  jev: "the decider’s choice",
  tabpfn: "the ranking overruled the decider",
  arbiter: "the arbiter overruled the decider",
  explore: "tried by chance",
};

function Share({ value }: { value: number | undefined }) {
  return (
    <td class="value">
      {value === undefined ? "–" : `${Math.round(100 * value)}%`}
      {value !== undefined && <Bar share={value} />}
    </td>
  );
}

export function Candidates({
  weighing: { candidates, chosen, by, outcome },
}: {
  weighing: NonNullable<Decision["weighing"]>;
}) {
  return (
    <Section title="The candidates" aside={SETTLED_BY[by] ?? by}>
      <table class="weighed">
        <thead>
          <tr>
            <th>Verb</th>
            <th>Decider</th>
            <th>Forecast to pay</th>
          </tr>
        </thead>
        <tbody>
          {candidates.map(({ verb, chance, progress }) => (
            <tr key={verb} class={verb === chosen ? "chosen" : ""}>
              <th scope="row">
                <code>{verb}</code>
              </th>
              <Share value={chance} />
              <Share value={progress} />
            </tr>
          ))}
        </tbody>
      </table>
      <p class="faint">
        It chose {chosen}, and learned the outcome “{outcome.replace("_", " ")}”.
      </p>
    </Section>
  );
}

export function Values({
  policy: { checkpoint, digest, measure, scores },
}: {
  policy: NonNullable<Decision["policy"]>;
}) {
  const ranked = scores.toSorted((a, b) => b.score - a.score);
  const [most, least] = measure === "probability" ? [1, 0] : [ranked[0]?.score ?? 0, ranked.at(-1)?.score ?? 0];
  return (
    <Section title={measure === "value" ? "Action values" : "Action probabilities"} aside="of the actions open to it">
      {ranked.map(({ action, score }, i) => (
        <div key={action} class="measure">
          <code>{action}</code>
          <Bar
            share={most > least ? Math.max(0.02, (score - least) / (most - least)) : 1}
            tone={i === 0 ? "" : "quiet"}
          />
          <span>{measure === "value" ? score.toFixed(3) : `${(100 * score).toFixed(1)}%`}</span>
        </div>
      ))}
      <small>
        From the checkpoint <code>{checkpoint}</code>, whose digest is <code>{digest.slice(0, 12)}</code>
      </small>
    </Section>
  );
}

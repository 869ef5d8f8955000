// A world with no space is a table of its bodies.
import type { Pane } from "../pane.js";
import { Avatar, Bar, Tag } from "../parts/controls.js";
import { route, wholeOf } from "../route.js";
import { figure } from "../words.js";

const MOST_COLUMNS = 8;

export function Room({ pane, choose }: { pane: Pane; choose: (body: number) => void }) {
  const { table, speech, scene } = pane.picture.value!;
  const { live, isPresent } = pane.frame.value!;
  const { figures = [], state = [] } = table ?? {};
  const names = [...new Set(figures.flatMap((each) => each.state.map(({ name }) => name)))].slice(0, MOST_COLUMNS);
  const drafts = isPresent ? (live?.drafts ?? []) : [];
  const speaks = pane.setting.value!.hasPersonas || speech.length > 0;
  const things = [...new Set(scene.things.map(({ name }) => name))];
  return (
    <div class="room">
      {state.length > 0 && (
        <dl class="tiles" aria-label="The world’s state">
          {state.map(([name, text]) => (
            <div key={name}>
              <dt>{name.replaceAll("_", " ")}</dt>
              <dd class={text.length > 14 ? "long" : ""} title={text}>
                {text}
              </dd>
            </div>
          ))}
        </dl>
      )}
      <div class="card scrolls">
        <table aria-label="Bodies">
          <thead>
            <tr>
              <th>Body</th>
              {names.map((name) => (
                <th key={name}>{name.replaceAll("_", " ")}</th>
              ))}
              <th>Doing</th>
              {speaks && <th>Last said</th>}
            </tr>
          </thead>
          <tbody>
            {figures.map((each) => {
              const draft = drafts.find(({ by }) => by === each.id);
              const said = draft ?? speech.find(({ by }) => by === each.id);
              return (
                <tr
                  key={each.id}
                  class={`${each.alive ? "" : "gone"} ${each.id === wholeOf(route.value.body) ? "chosen" : ""}`}
                >
                  <th scope="row">
                    <button type="button" class="who" onClick={() => choose(each.id)}>
                      <Avatar name={each.name} colour={pane.colourOf(each.id, each.kind, each.name)} />
                      <bdi>{each.name}</bdi>
                      {each.player && each.name !== "you" && <Tag tone="accent">you</Tag>}
                      {!each.alive && <Tag>{each.has_left ? "left" : "dead"}</Tag>}
                    </button>
                  </th>
                  {names.map((name) => {
                    const { text, share } = each.state.find((value) => value.name === name) ?? {};
                    return (
                      <td key={name} class="value">
                        {text}
                        {share !== undefined && <Bar share={share} />}
                      </td>
                    );
                  })}
                  <td>{each.doing && <code>{each.doing.verb}</code>}</td>
                  {speaks && (
                    <td class={`said ${draft ? "draft" : said === speech[0] ? "" : "faint"}`} dir="auto">
                      {said?.words}
                    </td>
                  )}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      {scene.bodies.alive > figures.length && (
        <p class="faint">
          The first {figures.length} of {figure(scene.bodies.alive)}. The Bodies panel finds the rest.
        </p>
      )}
      {things.length > 0 && <p class="faint">At hand: {things.join(", ")}</p>}
    </div>
  );
}

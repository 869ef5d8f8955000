// A world with no space is a table of its bodies.
import { labelOf, stateText } from "../labels.js";
import type { Pane } from "../pane.js";
import { Avatar, Bar, Tag } from "../parts/controls.js";
import { route, wholeOf } from "../route.js";
import { figure } from "../words.js";
import "../styles/room.css";

const LONGEST_FIGURE = 14;

export function Room({ pane, choose }: { pane: Pane; choose: (body: number) => void }) {
  const { table, speech, scene } = pane.picture.value!;
  const { live, isPresent } = pane.frame.value!;
  const { figures = [], state = [] } = table ?? {};
  const setting = pane.setting.value!;
  const labelled = (name: string) => ({ name, ...labelOf(setting, "state", name) });
  const names = new Set(figures.flatMap((each) => each.state.map(({ name }) => name)));
  const columns = [...names].map(labelled).filter(({ internal }) => !internal);
  const tiles = state
    .map(([name, text]) => ({ ...labelled(name), text: stateText(pane, labelled(name), text) }))
    .filter(({ internal }) => !internal);
  const drafts = isPresent ? (live?.drafts ?? []) : [];
  const speaks = setting.hasPersonas || speech.length > 0;
  const things = [...new Set(scene.things.map(({ name }) => name))];
  return (
    <div class="room">
      {tiles.length > 0 && (
        <dl class="tiles" aria-label="The world’s state">
          {tiles.map(({ name, label, what, text }) => (
            <div key={name} title={what}>
              <dt>{label}</dt>
              <dd class={text.length > LONGEST_FIGURE ? "long" : ""}>{text}</dd>
            </div>
          ))}
        </dl>
      )}
      <div class="card scrolls">
        <table aria-label="Bodies">
          <thead>
            <tr>
              <th>Body</th>
              {columns.map(({ name, label, what }) => (
                <th key={name} title={what}>
                  {label}
                </th>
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
                  {columns.map((column) => {
                    const { text, share } = each.state.find(({ name }) => name === column.name) ?? {};
                    const shown = text && stateText(pane, column, text);
                    return (
                      <td key={column.name} class="value" data-label={column.label} title={shown}>
                        {shown}
                        {share !== undefined && <Bar share={share} />}
                      </td>
                    );
                  })}
                  <td data-label="doing">{each.doing && <code>{each.doing.verb}</code>}</td>
                  {speaks && (
                    <td class={`said ${draft ? "draft" : said === speech[0] ? "" : "faint"}`} dir="auto">
                      {said?.to && (
                        <span class="faint">
                          to <bdi>{said.to}</bdi>:{" "}
                        </span>
                      )}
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

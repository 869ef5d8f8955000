import { fieldColour, styleColour } from "../colours.js";
import { labelOf, stateText } from "../labels.js";
import type { Pane } from "../pane.js";
import { axisName, figure } from "../words.js";
import type { Camera } from "./camera.js";
import { rangeOf, wordsFor } from "./fields.js";
import { groundColour } from "./ground.js";
import { iconFor } from "./icons.js";
import { Projection } from "./projection.js";
import { lookOf } from "./things.js";
import { plainName } from "./vocabulary.js";

const MOST_THINGS = 4;

interface Props {
  pane: Pane;
  camera: Camera;
  hidden: Set<string>;
  setHidden: (hidden: Set<string>) => void;
  /** Why a Tiled map is not drawn with its own tiles. */
  tilesFault: string | undefined;
}

function Axes({ projection, camera }: { projection: Projection; camera: Camera }) {
  const { across, down, depthAxis, looks } = projection;
  const choice = (label: string, value: number, set: (axis: number) => [number, number]) => (
    <label>
      {label}
      <select value={value} onChange={(event) => (camera.axes.value = set(Number(event.currentTarget.value)))}>
        {looks.size.map((_, axis) => (
          <option key={axis} value={axis}>
            {axisName(axis)}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <li class="axes">
      {choice("Across", across, (axis) => [axis, axis === down ? across : down])}
      {choice("Down", down, (axis) => [axis === across ? down : across, axis])}
      <span class="faint">smaller is further along {axisName(depthAxis!)}</span>
    </li>
  );
}

export function Legend({ pane, camera, hidden, setHidden, tilesFault }: Props) {
  const [setting, { bodies, fields, things, graph }] = [pane.setting.value!, pane.picture.value!.scene];
  const { looks } = setting;
  // Many would crowd the legend, and each has its name on the map or under the pointer.
  const listed = (["affordance", "item"] as const).flatMap((sort) => {
    const names = [...new Set(things.filter((thing) => thing.sort === sort).map(({ name }) => name))];
    return names.length > MOST_THINGS ? [] : names.map((name) => ({ sort, name }));
  });
  const toggle = (name: string): void =>
    setHidden(new Set(hidden.has(name) ? [...hidden].filter((each) => each !== name) : [...hidden, name]));
  const isMotley = looks.kinds.length === 1 && !looks.kinds[0]!.colour && bodies.names.some(Boolean);
  return (
    <ul class="legend" aria-label="Legend">
      {looks.kinds.map((kind, index) => (
        <li key={kind.name}>
          <i class={`swatch round ${isMotley ? "motley" : ""}`} style={{ backgroundColor: styleColour(kind, index) }} />
          {kind.name} <b>{figure(bodies.counts[index] ?? 0)}</b>
        </li>
      ))}
      {bodies.tints?.map(({ state, value, colour, ids }) => (
        <li key={`${state} ${value}`}>
          <i class="swatch round" style={{ backgroundColor: colour }} />
          {stateText(pane, labelOf(setting, "state", state), value)} <b>{figure(ids.length)}</b>
        </li>
      ))}
      {bodies.alive > bodies.ids.length && <li>and {figure(bodies.alive - bodies.ids.length)} not drawn</li>}
      {graph && graph.count > graph.at.length / graph.axes && (
        <li>
          only the first {figure(graph.at.length / graph.axes)} of {figure(graph.count)} nodes are drawn
        </li>
      )}
      {graph?.has_more_links && <li>not all links are drawn</li>}
      {looks.fields.map(({ name }, index) => {
        const [{ label, unit, what }, field] = [wordsFor(setting, name), fields[index]];
        return (
          <li key={name} title={what}>
            <button
              type="button"
              aria-pressed={!hidden.has(name)}
              title={what ? undefined : "Show or hide this field"}
              onClick={() => toggle(name)}
            >
              <i class="swatch ramp" style={{ color: fieldColour(setting, index) }} />
              {label}
              <b>{field && rangeOf(field) + unit}</b>
            </button>
          </li>
        );
      })}
      {looks.ground_styles.slice(0, MOST_THINGS).map(({ name, cost }, index) => (
        <li key={`ground ${name}`} title={`Takes ${cost} steps to cross`}>
          <i class="swatch" style={{ backgroundColor: groundColour(setting, index) }} />
          {name} <b>×{cost}</b>
        </li>
      ))}
      {listed.map(({ sort, name }) => {
        const [Icon, { colour }] = [iconFor(name), lookOf(setting, things, { sort, name })];
        return (
          <li key={`${sort} ${name}`}>
            {Icon ? <Icon size={14} color={colour} /> : <i class="swatch" style={{ backgroundColor: colour }} />}
            {plainName(name)}
          </li>
        );
      })}
      {tilesFault && <li class="fault">Drawn without its tiles: {tilesFault}</li>}
      {looks.size.length > 2 && <Axes projection={new Projection(looks, camera.axes.value)} camera={camera} />}
    </ul>
  );
}

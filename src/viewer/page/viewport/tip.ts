import { figure } from "../words.js";
import { valueAt, wordsFor } from "./fields.js";
import { groundAt } from "./floorplan.js";
import type { Painter } from "./painter.js";
import { placeAt } from "./places.js";
import { thingsIn } from "./things.js";
import { plainName } from "./vocabulary.js";

/** What is at a point of the canvas, in words. */
export function tipAt(painter: Painter, canvasX: number, canvasY: number): string {
  const [under, { pane, projection }] = [painter.under(canvasX, canvasY), painter];
  const [setting, picture] = [pane.setting.peek()!, pane.picture.peek()!];
  const [{ looks }, { scene }] = [setting, picture];
  const origin = looks.size.map(() => 0);
  const point = under && projection?.pointOf(under.x, under.y, origin);
  if (!under || !projection || !point) return "";
  const { mover } = under;
  const isHere = (at: number[]): boolean => {
    const { x, y } = projection.spotOf(at);
    return Math.max(Math.abs(x - under.x), Math.abs(y - under.y)) <= 0.5;
  };
  const who = mover && (mover.name || `${looks.kinds[mover.kind]?.name} ${mover.id}`);
  const cell = looks.stride === 1 ? painter.plan?.cellAt(point) : undefined;
  const names = [
    mover?.doing ? `${who}: ${plainName(mover.doing.what)}` : who,
    ...thingsIn(picture)
      .filter(({ at }) => isHere(at))
      .map(({ name, state }) => (state ? `${name}: ${state}` : name)),
    placeAt(setting, point)?.name,
    cell !== undefined && looks.ground_styles[groundAt((scene.terrain ?? looks).grounds, cell)]?.name,
  ];
  const values = looks.fields.map(({ name }, index) => {
    const [field, { label, unit }] = [scene.fields[index], wordsFor(setting, name)];
    return field && !painter.hiddenFields.has(name) && `${label}: ${valueAt(setting, field, point)}${unit}`;
  });
  const where = projection.layout
    ? []
    : (painter.pointOf(mover?.id) ?? point.filter((_, axis) => axis === projection.across || axis === projection.down));
  return [...new Set(names), ...values, where.map(figure).join(", ")].filter(Boolean).join(" · ");
}

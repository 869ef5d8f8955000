import { Dialog, Section } from "./controls.js";

const KEYS: Record<string, [keys: string[], what: string][]> = {
  Time: [
    [["Space"], "Pause, or play"],
    [[",", "."], "A tick back, or on"],
    [["<", ">"], "Slower, or faster"],
    [["L"], "Back to the present"],
    [["F"], "Fork from here"],
    [["R"], "Restart, with other parameters"],
  ],
  Looking: [
    [["1", "…", "6"], "The side panels"],
    [["[", "]"], "The body before, or after"],
    [["←", "↑", "↓", "→"], "Pan, while the map has the focus"],
    [["+", "−", "0"], "Zoom in, out, or to fit"],
    [["Esc"], "Close the body or decision"],
  ],
  "Taking part": [[["W", "A", "S", "D"], "Walk, for as long as it is held"]],
};

export function Help({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keys" onClose={onClose}>
      {Object.entries(KEYS).map(([title, rows]) => (
        <Section key={title} title={title}>
          <dl class="keys">
            {rows.map(([keys, what]) => (
              <div key={what}>
                <dt>{keys.map((key) => (key === "…" ? key : <kbd key={key}>{key}</kbd>))}</dt>
                <dd>{what}</dd>
              </div>
            ))}
          </dl>
        </Section>
      ))}
    </Dialog>
  );
}

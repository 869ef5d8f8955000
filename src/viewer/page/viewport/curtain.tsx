// A seat's secrets: the offer of a seat before anything is shown, and the choice to see more than it knows.
import { Eye, EyeOff, UserPlus } from "lucide-preact";
import { order } from "../link.js";
import type { Pane } from "../pane.js";

function draw(pane: Pane, isOpen: boolean): void {
  void order("curtain", { run: pane.run, isOpen }).then(pane.refresh);
}

export function Offer({ pane }: { pane: Pane }) {
  const { world } = pane.setting.value!;
  return (
    <section class="offer" aria-label="Take a seat">
      <h2>There is a seat for you</h2>
      <p>{world.about ?? world.what}</p>
      <p class="faint">A player is shown only what their seat knows. To watch is to see every secret.</p>
      <p class="line">
        <button type="button" class="primary" onClick={() => void order("join", { run: pane.run }).then(pane.refresh)}>
          <UserPlus size={15} /> Take part
        </button>
        <button type="button" onClick={() => draw(pane, true)}>
          <Eye size={15} /> Watch
        </button>
      </p>
    </section>
  );
}

export function Curtain({ pane }: { pane: Pane }) {
  const { curtain } = pane.frame.value ?? {};
  if (curtain !== "shut" && curtain !== "open") return null;
  return (
    <button type="button" class="join floating" onClick={() => draw(pane, curtain === "shut")}>
      {curtain === "shut" ? <Eye size={15} /> : <EyeOff size={15} />}{" "}
      {curtain === "shut" ? "Look behind the curtain" : "Back to what you know"}
    </button>
  );
}

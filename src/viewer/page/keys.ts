import { useEffect, useRef } from "preact/hooks";

export type Keys = Record<string, (() => void) | undefined>;

/** Does what a key is bound to, unless the browser has its own use for it. */
export function press(event: KeyboardEvent, keys: Keys): void {
  const act = Object.hasOwn(keys, event.key) ? keys[event.key] : undefined;
  if (!act || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  event.preventDefault();
  act();
}

/** Keys that work anywhere on the page, but for where they would be typed or would work a control. */
export function useKeys(keys: Keys): void {
  const latest = useRef(keys);
  latest.current = keys;
  useEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      const owners = `dialog, .player-form.asks, select, textarea, input:not([type=range])${event.key === " " ? ", button, summary" : ""}`;
      if (!(event.target as Element).closest(owners)) press(event, latest.current);
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}

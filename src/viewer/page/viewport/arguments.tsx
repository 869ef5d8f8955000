// A field for each type of argument, and the value of what is typed into it.
import { Minus, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Setting } from "../protocol.js";

export type Argument = Setting["world"]["verbs"][number]["args"][number];
export type Other = [id: number, name: string];

export function ArgumentField({ arg, others, chosen }: { arg: Argument; others: Other[]; chosen: number | undefined }) {
  const { name, type, min, max, options } = arg;
  const [own, pick] = useState("");
  const common = { name, "aria-label": name, title: name, required: arg.default === undefined };
  const usual = Array.isArray(arg.default) ? "" : String(arg.default ?? "");
  if (type === "body" || type === "choice" || type === "boolean") {
    const choices = type === "body" ? others : (options ?? ["true", "false"]).map((option) => [option, option]);
    const offered = choices.map(([value]) => String(value));
    const picked =
      [own, type === "body" ? String(chosen) : usual].find((value) => offered.includes(value)) ?? offered[0];
    return (
      <select {...common} value={picked} onChange={(event) => pick(event.currentTarget.value)}>
        {choices.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    );
  }
  if (type === "text")
    return (
      <input
        {...common}
        class="grow"
        placeholder="Your words"
        maxLength={max}
        defaultValue={usual}
        autoComplete="off"
      />
    );
  if (type === "place")
    return <input {...common} class="short" placeholder="x, y" defaultValue={usual} pattern=" *[0-9]+ *, *[0-9]+ *" />;
  return (
    <input
      {...common}
      class="short"
      type="number"
      placeholder={name}
      min={min}
      max={max}
      step={type === "integer" ? 1 : "any"}
      defaultValue={usual}
    />
  );
}

/** A field for each item, with buttons for one more and one fewer. */
export function ListField({ arg, of, others }: { arg: Argument; of: Argument; others: Other[] }) {
  const { name, min = 0, max = Infinity } = arg;
  const usual = Array.isArray(arg.default) ? arg.default : undefined;
  const [count, setCount] = useState(usual?.length ?? Math.max(1, min));
  const itemAt = (i: number): Argument => {
    const item = usual?.[i];
    return { ...of, default: typeof item === "object" ? `${item.x}, ${item.y}` : item };
  };
  return (
    <>
      {Array.from({ length: count }, (_, i) => (
        <ArgumentField key={i} arg={itemAt(i)} others={others} chosen={others[i]?.[0]} />
      ))}
      <button type="button" aria-label={`Add to ${name}`} disabled={count >= max} onClick={() => setCount(count + 1)}>
        <Plus size={15} />
      </button>
      <button
        type="button"
        aria-label={`Take from ${name}`}
        disabled={count <= min}
        onClick={() => setCount(count - 1)}
      >
        <Minus size={15} />
      </button>
    </>
  );
}

export function itemsOf(of: Argument, texts: string[]): unknown[] {
  return texts.filter(Boolean).map((text) => valueOf(of, text));
}

export function valueOf({ type, options }: Argument, text: string): unknown {
  if (type === "choice") return options?.find((option) => String(option) === text);
  if (type === "place") return { x: Number(text.split(",")[0]), y: Number(text.split(",")[1]) };
  return type === "text" ? text : type === "boolean" ? text === "true" : Number(text);
}

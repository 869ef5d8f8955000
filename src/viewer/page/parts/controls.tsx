// Small pieces that every view is made of.
import { ArrowLeft, type LucideIcon, Search, X } from "lucide-preact";
import type { ButtonHTMLAttributes, ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Answer } from "../asking.js";
import { inkOn } from "../colours.js";
import { initialOf, sentence } from "../words.js";

type Children = { children?: ComponentChildren };

interface IconButtonProps extends Pick<ButtonHTMLAttributes, "onClick" | "disabled"> {
  icon: LucideIcon;
  label: string;
  /** The key that does the same. */
  hint?: string;
  class?: string;
}

export function IconButton({ icon: Icon, label, hint, class: extra = "", ...rest }: IconButtonProps) {
  return (
    <button
      type="button"
      class={`icon ${extra}`}
      aria-label={label}
      title={hint ? `${label} (${hint})` : label}
      {...rest}
    >
      <Icon size={17} />
    </button>
  );
}

export function Avatar({ name, colour }: { name: string; colour: string }) {
  // A body with no name of its own goes by its kind and its id.
  const mark = / (\d{1,3})$/.exec(name)?.[1] ?? initialOf(name).toUpperCase();
  return (
    <span class="avatar" aria-hidden style={{ backgroundColor: colour, color: inkOn(colour) }}>
      {mark}
    </span>
  );
}

export function Tag({ tone = "", children }: Children & { tone?: "" | "good" | "bad" | "warn" | "accent" }) {
  return <span class={`tag ${tone}`}>{children}</span>;
}

/** `share` is from 0 to 1. */
export function Bar({ share, tone = "" }: { share: number; tone?: "" | "bad" | "quiet" }) {
  return (
    <span class={`bar ${tone}`} aria-hidden>
      <span style={{ width: `${100 * Math.max(0, Math.min(1, share || 0))}%` }} />
    </span>
  );
}

export function Section({ title, aside, children }: Children & { title: string; aside?: ComponentChildren }) {
  return (
    <section class="section" aria-label={title}>
      <header>
        <h3>{title}</h3>
        <span class="faint">{aside}</span>
      </header>
      {children}
    </section>
  );
}

/** Names and their values. One with no value is left out. */
export const Facts = ({ of }: { of: ComponentChildren[][] }) => (
  <dl class="facts">{of.flatMap(([name, value]) => (value ? [<dt>{name}</dt>, <dd>{value}</dd>] : []))}</dl>
);

export const Empty = ({ children }: Children) => <p class="empty">{children}</p>;

export function Pending({ answer: { error } }: { answer: Answer<unknown> }) {
  return error ? (
    <p class="empty error" role="alert">
      {sentence(error)}
    </p>
  ) : (
    <p class="empty late">Loading…</p>
  );
}

export function SearchBox(props: { label: string; value: string; onInput: (text: string) => void }) {
  const { label, value, onInput } = props;
  return (
    <label class="search">
      <Search size={15} />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={200}
        value={value}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </label>
  );
}

/** The row that led here is gone, so this takes up the keyboard's place if nothing else has it. */
export function Back({ onClick, children }: Children & { onClick: () => void }) {
  const button = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    button.current!.closest("[role=tabpanel]")?.scrollTo(0, 0);
    if (document.activeElement === document.body && navigator.userActivation.hasBeenActive)
      button.current!.focus({ preventScroll: true });
  }, []);
  return (
    <button ref={button} type="button" class="back" onClick={onClick}>
      <ArrowLeft size={15} /> {children}
    </button>
  );
}

export function Dialog({ title, onClose, children }: Children & { title: string; onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <IconButton icon={X} label="Close" onClick={() => dialog.current!.close()} />
      </header>
      {children}
    </dialog>
  );
}

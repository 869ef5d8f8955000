interface Props {
  /** What this page comes after, unless it is the first. */
  before: string | undefined;
  /** What the next page comes after, unless this is the last. */
  next: string | undefined;
  words?: [first: string, next: string] | undefined;
  onTurn: (before: string | undefined) => void;
}

/** Turns the pages of a list whose newest come first. */
export function Paging({ before, next, words = ["Newest", "Older"], onTurn }: Props) {
  if (before === undefined && next === undefined) return null;
  const turning = (to: string | undefined) => (event: Event) => {
    // The next page is read from its top.
    (event.currentTarget as Element)
      .closest("section, dialog, [role=tabpanel]")
      ?.firstElementChild?.scrollIntoView({ block: "nearest" });
    onTurn(to);
  };
  return (
    <p class="line paging">
      <button type="button" disabled={before === undefined} onClick={turning(undefined)}>
        {words[0]}
      </button>
      <button type="button" disabled={next === undefined} onClick={turning(next)}>
        {words[1]}
      </button>
    </p>
  );
}

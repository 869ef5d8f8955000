interface Props {
  /** What this page comes after, unless it is the first. */
  before: string | undefined;
  /** What the next page comes after, unless this is the last. */
  next: string | undefined;
  onTurn: (before: string | undefined) => void;
}

/** Turns the pages of a list whose newest come first. */
export function Paging({ before, next, onTurn }: Props) {
  if (before === undefined && next === undefined) return null;
  const turning = (to: string | undefined) => (event: Event) => {
    // The next page is read from its top.
    (event.currentTarget as Element)
      .closest("section, dialog")
      ?.firstElementChild?.scrollIntoView({ block: "nearest" });
    onTurn(to);
  };
  return (
    <p class="line paging">
      <button type="button" disabled={before === undefined} onClick={turning(undefined)}>
        Newest
      </button>
      <button type="button" disabled={next === undefined} onClick={turning(next)}>
        Older
      </button>
    </p>
  );
}

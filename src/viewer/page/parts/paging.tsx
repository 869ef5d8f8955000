import { useInAddress, wholeOf } from "../route.js";

/** Which page of a list is on show, and the search that it is a page of. Both are kept in the address. */
export function usePaging(key: "find" | "recall" | "only") {
  const [[search, setSearch], [before, setBefore]] = [useInAddress(key), useInAddress("before")];
  return { search, before: wholeOf(before), setSearch: (text: string): void => (setSearch(text), setBefore("")) };
}

/** `next` is where the next page begins, if there is one. */
export function Paging({ next, words = ["Newest", "Older"] }: { next: number | undefined; words?: [string, string] }) {
  const [before, setBefore] = useInAddress("before");
  const turnTo = (text: string) => (event: Event) => {
    (event.currentTarget as Element).closest("[role=tabpanel]")?.scrollTo(0, 0);
    setBefore(text);
  };
  return (
    <p class="line paging">
      {before !== "" && (
        <button type="button" onClick={turnTo("")}>
          {words[0]}
        </button>
      )}
      {next !== undefined && (
        <button type="button" onClick={turnTo(String(next))}>
          {words[1]}
        </button>
      )}
    </p>
  );
}

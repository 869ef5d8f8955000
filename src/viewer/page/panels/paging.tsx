// A panel's search and page, which are kept in the address.
import { Paging } from "../parts/paging.js";
import { useInAddress, wholeOf } from "../route.js";

export function usePaging(key: "find" | "recall" | "only") {
  const [[search, setSearch], [before, setBefore]] = [useInAddress(key), useInAddress("before")];
  return { search, before: wholeOf(before), setSearch: (text: string): void => (setSearch(text), setBefore("")) };
}

export function Pages({ next, words }: { next: number | undefined; words?: [string, string] }) {
  const [before, setBefore] = useInAddress("before");
  return (
    <Paging before={before || undefined} next={next?.toString()} words={words} onTurn={(to = "") => setBefore(to)} />
  );
}

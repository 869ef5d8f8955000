import type { ComponentChildren } from "preact";
import type { Answer } from "../asking.js";
import { Pending } from "../parts/controls.js";
import { Paging } from "../parts/paging.js";
import { change, hrefOf, route } from "../route.js";

interface Props<T> {
  /** The page of the list that the address names. */
  answer: Answer<{ items: T[]; hasMore: boolean }>;
  title: string;
  /** The command that makes one. */
  example: string;
  entry: (item: T) => [heading: string, detail: string];
  /** Shows the one that is chosen, which may be on another page of the list, or on none. */
  children: (id: string) => ComponentChildren;
}

/** A list of stored results, beside the one that is chosen. */
export function ListPage<T extends { id: string }>({ answer, title, example, entry, children }: Props<T>) {
  const { view, before, item } = route.value;
  const { items = [], hasMore } = answer.data ?? {};
  const chosen = item ?? items[0]?.id;
  if (answer.data && chosen === undefined && before === undefined)
    return (
      <main class="page blank">
        <h1>No {title.toLowerCase()} yet</h1>
        <p class="faint">They are charted here once this database has one. Try:</p>
        <pre>{example}</pre>
      </main>
    );
  return (
    <main class="page list-page">
      <section>
        <nav aria-label={title}>
          {!answer.data && <Pending answer={answer} />}
          {items.map((each) => (
            <a key={each.id} href={hrefOf({ view, before, item: each.id })} aria-current={each.id === chosen}>
              <strong>{entry(each)[0]}</strong>
              <small>{entry(each)[1]}</small>
            </a>
          ))}
        </nav>
        <Paging before={before} next={hasMore ? items.at(-1)!.id : undefined} onTurn={(before) => change({ before })} />
      </section>
      {chosen !== undefined && <article key={chosen}>{children(chosen)}</article>}
    </main>
  );
}

import type { ComponentChildren } from "preact";
import type { Answer } from "../asking.js";
import { Pending } from "../parts/controls.js";
import { hrefOf, route } from "../route.js";

interface Props<T> {
  answer: Answer<T[]>;
  title: string;
  /** The command that makes one. */
  example: string;
  entry: (item: T) => [heading: string, detail: string];
  children: (item: T) => ComponentChildren;
}

/** A list of stored results, beside the one that is chosen. */
export function ListPage<T extends { id: string }>({ answer, title, example, entry, children }: Props<T>) {
  if (!answer.data) return <Pending answer={answer} />;
  const chosen = answer.data.find(({ id }) => id === route.value.item) ?? answer.data[0];
  if (!chosen)
    return (
      <main class="page blank">
        <h1>No {title.toLowerCase()} yet</h1>
        <p class="faint">They are charted here once this database has one. Try:</p>
        <pre>{example}</pre>
      </main>
    );
  return (
    <main class="page list-page">
      <nav aria-label={title}>
        {answer.data.map((item) => (
          <a key={item.id} href={hrefOf({ view: route.value.view, item: item.id })} aria-current={item === chosen}>
            <strong>{entry(item)[0]}</strong>
            <small>{entry(item)[1]}</small>
          </a>
        ))}
      </nav>
      <article key={chosen.id}>{children(chosen)}</article>
    </main>
  );
}

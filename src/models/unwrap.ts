const THOUGHT = /^\s*<think>.*?<\/think>/s;
const FENCED = /^```(?:json)?(.*)```$/is;

/** An answer without the block of thought before it, or the Markdown fence around it, that some servers leave on. */
export function unwrapped(answer: string): string {
  const said = answer.replace(THOUGHT, "");
  const inner = FENCED.exec(said.trim())?.[1] ?? said;
  return inner === answer ? answer : inner.trim();
}

// Made when first wanted, since the first use of Intl costs a start some 10 ms.
let collator: Intl.Collator | undefined;

/** Whether two names are the same but for their case and accents. */
export function isSameName(one: string, other: string): boolean {
  return one === other || (collator ??= new Intl.Collator("en", { sensitivity: "base" })).compare(one, other) === 0;
}

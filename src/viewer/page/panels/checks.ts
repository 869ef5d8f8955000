/** The seam's checks in their order, each with what it asks. */
export const CHECKS = [
  ["shape", "Is it a well-formed plan?"],
  ["vocabulary", "Does this body have these verbs?"],
  ["grounding", "Does it name only what it could see?"],
  ["law", "Does the law allow it?"],
  ["reach", "Can it be done from here?"],
  ["freshness", "Did it land in time?"],
] as const;

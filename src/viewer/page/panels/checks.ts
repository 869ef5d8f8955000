/** The seam's checks in their order, each with what it asks. */
export const CHECKS = [
  ["shape", "Is it a well-formed plan?"],
  ["vocabulary", "Are these verbs its own?"],
  ["grounding", "Could it see what it names?"],
  ["law", "Does the law allow it?"],
  ["reach", "Can it be done from here?"],
  ["freshness", "Did it land in time?"],
] as const;

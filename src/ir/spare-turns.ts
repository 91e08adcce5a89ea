/** The `turns` of those copies of a loop that seldom run, if ever. */
export const SPARE_TURNS = {
  offCycle: "in the turns that fit no cycle",
  asWritten: "as written, which runs only if a check may fail; otherwise it is one launch",
} as const;

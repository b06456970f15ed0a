/** Holds the state that `sync` shares between clones. */
export const STATE_BRANCH = "coppice/state";

/** Set when Coppice runs inside a git hook. They would point every call at the hook's repository and index. */
export const REPOSITORY_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

/** The names of the variables that hold trackers' logins. Their adapters say which, when a client is opened. */
export const trackerVariables = new Set<RegExp>();

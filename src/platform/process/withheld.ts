/** Set when Coppice runs inside a git hook. They would point every call at the hook's repository and index. */
export const REPOSITORY_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

/** The names of the variables that hold trackers' logins. Their adapters say which, when a client is opened. */
export const trackerVariables = new Set<RegExp>();

/** Those of them that the user's own tools read too. Their adapters say which, likewise. */
export const lentVariables = new Set<string>();

/** Only for a command that the user chose, and that no agent could have changed. */
export function lentLogins(): Record<string, string> {
  return Object.fromEntries(
    [...lentVariables].flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])),
  );
}

/** Files that say what a hook manager runs at a commit. */
export const HOOK_SETTINGS =
  /(^|\/)(\.?lefthook(-local)?\.\w+|\.pre-commit-config\.ya?ml|\.(lintstaged|commitlint|husky|nano-staged)rc(\.\w+)?|(lint-staged|commitlint|husky)\.config\.\w+|\.?simple-git-hooks\.\w+|\.overcommit\.yml)$|^\.lefthook\//i;

/** Files from which an agent, an editor or a shell takes commands to run. */
export const RUNS_BY_ITSELF =
  /(^|\/)(\.(claude|gemini)(\/(settings[\w.]*\.json|\.env|hooks\/.*))?|\.codex(\/(config\.toml|hooks.*|rules\/.*))?|\.opencode(\/(plugins?\/.*|tools?\/.*|package\.json))?|opencode\.jsonc?|\.mcp\.json|\.(cursor|vscode|zed)\/(mcp|hooks|tasks)\.json|\.envrc|[^/]*\.coppice-git)$/i;

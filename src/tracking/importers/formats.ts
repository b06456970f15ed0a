/** Markdown that an agent or a person wrote. One reader takes them all. */
export const CHECKLISTS = ["checklist", "openspec", "speckit", "kiro", "bmad", "gsd"] as const;

export const FORMATS = [
  ...CHECKLISTS,
  ...(["ralph", "taskmaster", "beads", "backlog", "tk", "octopoid", "github", "jira", "linear", "coppice"] as const),
];

export type Format = (typeof FORMATS)[number];

export function isChecklist(format: string): boolean {
  return CHECKLISTS.some((name) => name === format);
}

/** Such a file has documents beside it, numbers its items by position, and is overwritten with the next plan. */
export function holdsOnePlan(format: string): boolean {
  return isChecklist(format) || format === "ralph" || format === "taskmaster";
}

import { resolve } from "node:path";
import { findRepository } from "../../platform/git/repository.ts";
import { databasePathOf } from "../../platform/project/paths.ts";
import { readSettings } from "../../platform/project/settings.ts";
import type { Workspace, WorkspaceOptions } from "../../platform/project/workspace.ts";
import { openWorkspace } from "../sync/open.ts";
import { damagedDatabase } from "./database.ts";
import { brokenFiles, deletedFiles, orphanFiles } from "./files.ts";
import type { Diagnosis, Finding } from "./finding.ts";
import { badLinks, landedButOpen, orphanStates, staleLeases } from "./state.ts";

/** Files come before links, since restoring one may mend the links to it. */
const CHECKS = [
  badSettings,
  deletedFiles,
  orphanFiles,
  brokenFiles,
  orphanStates,
  badLinks,
  staleLeases,
  landedButOpen,
];

/** Looks for everything that can be wrong with a project, even one that will not open. Only `fix` repairs anything. */
export async function doctor(options: WorkspaceOptions & { fix?: boolean } = {}): Promise<Finding[]> {
  const { fix = false } = options;
  const damage = damagedDatabase(databasePathOf(findRepository(resolve(options.cwd ?? "."))));
  const findings = damage ? [treat(damage, fix)] : [];
  if (damage && !fix) return findings;

  const workspace = await openWorkspace(options);
  try {
    return [...findings, ...examine(workspace, fix)];
  } finally {
    workspace.db.close();
  }
}

function examine(workspace: Workspace, fix: boolean): Finding[] {
  const { db, folder } = workspace;
  return db.transaction(() => {
    folder.writePending();
    folder.rescan();
    return CHECKS.flatMap((check) => {
      const findings = check(workspace).map((diagnosis) => treat(diagnosis, fix));
      if (findings.some(({ fixed }) => fixed)) folder.rescan();
      return findings;
    });
  });
}

function treat({ kind, id, message, repair }: Diagnosis, fix: boolean): Finding {
  if (fix) repair?.apply();
  return { kind, id: id ?? null, message, fix: repair?.description ?? null, fixed: fix && repair !== undefined };
}

function badSettings({ root }: Workspace): Diagnosis[] {
  const { errors, warnings } = readSettings(root);
  return [...errors, ...warnings].map((message) => ({ kind: "bad_setting", message }));
}

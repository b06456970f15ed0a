import { isFinished } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { readBaseline } from "../../platform/store/imports.ts";
import { ownCheckOf, withOwnCheck } from "../tasks/own-check.ts";
import { nameOf } from "./item.ts";
import type { Baseline } from "./merge.ts";
import type { Planned } from "./planned.ts";
import type { Remarks } from "./remarks.ts";

/** A command that the source gives as an unfinished task's validation. */
export interface OfferedCheck {
  /** As the source names it. */
  task: string;
  command: string;
  /** Whether it is the task's `verify`. */
  used: boolean;
}

/** Lists the source's commands. With `take`, each becomes its task's check, unless the task has one that was set here. */
export function offerChecks({ db }: Workspace, tasks: Planned[], take: boolean, remarks: Remarks): OfferedCheck[] {
  return tasks.flatMap(({ id, item, said, after, before }) => {
    said.check = before && readBaseline<Baseline>(db, id)?.check;
    const command = item.check;
    if (command === undefined || isFinished(after.progress.status)) return [];
    const { verify } = ownCheckOf(db, id, after.content.fields);
    const isReplaceable = [undefined, said.check, command].includes(verify);
    if (take && isReplaceable) {
      // A new task's content is also its baseline's, and a check that is in the baseline counts as the source's.
      after.content = { ...after.content, fields: withOwnCheck(after.content.fields, { verify: command }) };
      said.check = command;
    } else if (take) remarks.add("It has a check of its own already, which is kept", nameOf(item));
    return [{ task: nameOf(item), command, used: verify === command || (take && isReplaceable) }];
  });
}

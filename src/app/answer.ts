import { resolve } from "node:path";
import { type Call, type Reply, replyFor } from "../model/call.ts";
import type { Caller } from "../model/caller.ts";
import { CoppiceError } from "../model/errors.ts";
import { isWithin } from "../model/text.ts";
import { findRepository } from "../platform/git/repository.ts";
import type { Workspace } from "../platform/project/workspace.ts";
import { inputWithoutSecrets } from "../platform/secrets/statements.ts";
import { attemptUnderWay } from "../platform/store/attempts.ts";
import { sentInput } from "./input.ts";
import { type Context, type Operation, perform } from "./operations/operation.ts";
import { OPERATIONS } from "./table.ts";

/** Performs a call from another process, as the caller that its channel stands for. It never rejects. */
export async function answerCall(host: Context, caller: Caller, call: Call): Promise<Reply> {
  const warnings: string[] = [];
  const events: unknown[] = [];
  try {
    const operation = operationNamed(call.operation);
    const workspace = {
      ...workspaceOf(host.workspace, caller, call),
      warn: (message: string) => warnings.push(message),
    };
    const input = await inputWithoutSecrets(workspace.root, call.input);
    if (caller.attempt !== undefined) attemptUnderWay(workspace.db, caller.attempt);
    const emit = (event: unknown) => events.push(event);
    const value = await perform({ ...host, workspace, caller }, operation, sentInput(operation, input), {
      emit,
    });
    return { value, warnings, events };
  } catch (error) {
    return { ...replyFor(error), warnings };
  }
}

export function operationNamed(name: string): Operation {
  const operation = OPERATIONS.get(name);
  if (operation) return operation;
  throw new CoppiceError("usage", `There is no operation "${name}". Is one release of Coppice calling another?`);
}

/** The project as the agent sees it. A fleet worker's files are not here, so the user's checkout stands in for them. */
function workspaceOf(workspace: Workspace, { actor, checkout, isRemote }: Caller, { folder = "" }: Call): Workspace {
  const repository = checkout === undefined || isRemote ? workspace.repository : findRepository(checkout);
  const cwd = resolve(repository.checkout, folder);
  const isInside = isWithin(cwd, [repository.checkout]);
  return {
    ...workspace,
    repository,
    cwd: isInside ? cwd : repository.checkout,
    actor: () => actor ?? workspace.actor(),
  };
}

import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { valueIn } from "../model/call.ts";
import { CoppiceError, hasCode } from "../model/errors.ts";
import { isWithin } from "../model/text.ts";
import { type ChannelAddress, readAddress } from "../platform/agents/channel-address.ts";
import { findRepository } from "../platform/git/repository.ts";
import { lentVariables, trackerVariables } from "../platform/process/withheld.ts";
import { STAND_IN_MARK, stateDirOf } from "../platform/project/paths.ts";
import type { Workspace, WorkspaceOptions } from "../platform/project/workspace.ts";
import { openWorkspace } from "../tracking/sync/open.ts";
import { ADAPTERS } from "../tracking/trackers/adapters.ts";
import { type Context, type Operation, perform, type Watcher } from "./operations/operation.ts";

export { preferQuickStart } from "../tracking/anchors/syntax/parser.ts";

export interface ClientOptions extends WorkspaceOptions {
  /** Makes the store if there is none. */
  create?: boolean;
  /** Names the conversation of a person about whom nothing else is known. */
  conversation?: string;
}

/** A host's way to the table of operations. */
export interface Client {
  call<Input, Output, Event>(
    operation: Operation<Input, Output, Event>,
    input: NoInfer<Input>,
    watcher?: Partial<Watcher<Event>>,
  ): Promise<Awaited<Output>>;
  /** Once any call has been answered: this process's own context, unless its calls go over a channel. */
  readonly context: Context | undefined;
  /** Only where its calls go over a channel: makes one by the operation's name. */
  forward?(operation: string, input: unknown): Promise<unknown>;
  close(): void;
}

/** An agent that Coppice started gets a client on its channel, and never opens the store. Anyone else is a person. */
export function openClient(options: ClientOptions): Client {
  for (const { secretVariables, toolVariables = [] } of ADAPTERS) {
    if (secretVariables) trackerVariables.add(secretVariables);
    for (const name of toolVariables) lentVariables.add(name);
  }
  const cwd = resolve(options.cwd ?? ".");
  const address = readAddress();
  return address && !isOtherProject(address, cwd) ? channelClient(address, cwd, options) : storeClient(options);
}

/** The store is opened at the first call that needs it, and again at the next if that failed. */
function storeClient({ create, conversation = "terminal", ...options }: ClientOptions): Client {
  let opening: Promise<Workspace> | undefined;
  let workspace: Workspace | undefined;
  const context: Context = {
    get workspace() {
      return workspace as Workspace;
    },
    caller: { role: "person", conversation },
    options,
    answer: async (caller, call) => (await import("./answer.ts")).answerCall(context, caller, call),
  };
  return {
    context,
    async call(operation, input, watcher): Promise<Awaited<ReturnType<typeof operation.run>>> {
      if (operation.needsStore !== false && !workspace) {
        refuseInSandbox(resolve(options.cwd ?? "."));
        opening ??= openWorkspace(options, { create }).finally(() => {
          opening = undefined;
        });
        workspace = await opening;
      }
      return await perform(context, operation, input, watcher);
    },
    close: () => workspace?.db.close(),
  };
}

function channelClient({ line, checkout }: ChannelAddress, cwd: string, { onWarning }: ClientOptions): Client {
  async function forward(operation: string, input: unknown, emit?: (event: never) => void): Promise<never> {
    const { sendOverChannel } = await import("../platform/agents/channel.ts");
    const reply = await sendOverChannel(line, { operation, input, folder: relative(checkout, realpathSync(cwd)) });
    for (const warning of reply.warnings ?? []) onWarning?.(warning);
    for (const event of reply.events ?? []) emit?.(event as never);
    return valueIn(reply) as never;
  }
  return {
    context: undefined,
    forward,
    call: ({ name }, input, { emit } = {}) => forward(name, input, emit),
    close() {},
  };
}

/** An agent may use Coppice on some other repository, as when that is what it is testing. */
function isOtherProject({ checkout, commonDir }: ChannelAddress, cwd: string): boolean {
  try {
    const found = findRepository(cwd);
    return found.commonDir !== commonDir && !isWithin(found.checkout, [checkout]);
  } catch (error) {
    if (hasCode(error, "not_a_repository")) return false;
    throw error;
  }
}

/** The real store is out of reach there, and a new one would seem to take what it was told. */
function refuseInSandbox(cwd: string): void {
  if (!existsSync(join(stateDirOf(findRepository(cwd)), STAND_IN_MARK))) return;
  const advice = "An agent reaches it through COPPICE_CHANNEL, so leave that variable as it was.";
  throw new CoppiceError("refused", `This project's store is outside the sandbox. ${advice}`);
}

import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { isWithin } from "../../model/text.ts";
import { findProgram } from "../process/installed.ts";
import { retry } from "../process/retry.ts";
import { existing, type FileAccess } from "./access.ts";

/** One command, as the operating system's sandbox is to run it. */
export interface Wrapped {
  script: string;
  /** The hosts that it has tried to reach, and was refused. */
  refusedHosts(): string[];
  close(): void;
}

/** The library makes these writable for everyone. */
const ALWAYS_WRITABLE = ["/tmp/claude"];

const wrapping = new AsyncLocalStorage<true>();
let proxy: Promise<void> | undefined;
let stopping: Promise<void> | undefined;
let proxyUsers = 0;

/** With no `hosts` the network is left alone. */
export async function wrap(script: string, access: FileAccess, hosts: string[] | undefined): Promise<Wrapped> {
  await stopping;
  if (!SandboxManager.getConfig()) SandboxManager.updateConfig(commonSettings());
  const commandId = randomUUID();
  if (hosts) {
    proxy ??= SandboxManager.initialize(proxySettings());
    await proxy;
    SandboxManager.registerCommandNetworkLists(commandId, { allowedDomains: hosts });
  }
  // The proxy's socket is in the temporary folder, which is hidden.
  const sockets = hosts ? existing([SandboxManager.getLinuxHttpSocketPath()]) : [];
  const settings: Partial<SandboxRuntimeConfig> = {
    filesystem: filesystemFor({ ...access, writable: [...access.writable, ...sockets] }),
    ...(hosts && { network: { allowedDomains: [], deniedDomains: [] } }),
    // Chromium sandboxes itself in a namespace, from which a path inside a writable folder could be made writable too.
    allowNestedUserNamespaces: access.readOnly.length === 0,
  };
  const attempt = () =>
    awayFrom(access.writable, () =>
      SandboxManager.wrapWithSandbox(script, "/bin/sh", settings, undefined, { commandId }),
    );
  // It gives `which` a second to find the shell, and a busy machine may take longer.
  const wrapped = await retry(() => wrapping.run(true, attempt), {
    tries: 4,
    firstWaitMs: 100,
    factor: 4,
    shouldRetry: (error) => /not found in PATH/.test(`${error}`),
  });
  return {
    script: `exec ${wrapped}`,
    refusedHosts: () =>
      SandboxManager.getSandboxViolationStore()
        .getViolationsForCommand(commandId)
        .flatMap(({ line }) => /network-outbound (\S+)/.exec(line)?.[1] ?? []),
    close() {
      SandboxManager.unregisterCommandNetworkLists(commandId);
      SandboxManager.cleanupAfterCommand();
    },
  };
}

/** The proxy keeps this process alive, so it is ended once all who held it have let go. */
export function holdProxy(): () => Promise<void> {
  proxyUsers++;
  return async () => {
    if (--proxyUsers > 0 || !proxy) return;
    proxy = undefined;
    stopping = SandboxManager.reset();
    await stopping;
  };
}

/** The library has one set of these for the whole process, so they must suit every project that it has open. */
function commonSettings(): SandboxRuntimeConfig {
  return {
    // `tsx` and Coppice's own commands need sockets. The dangerous ones are hidden as files.
    network: { deniedDomains: [], allowAllUnixSockets: true, allowLocalBinding: true } as never,
    filesystem: { denyRead: [], allowWrite: [], denyWrite: [], allowGitConfig: true },
    // It would search this process's working folder for files to protect, and that folder is never writable.
    ripgrep: { command: "true" },
    // By their full paths, since a worktree's own programs come first on `PATH`.
    bwrapPath: findProgram("bwrap"),
    socatPath: findProgram("socat"),
    allowPty: true,
  };
}

/** The proxy needs a common list of hosts. A command that saw one would lose its network, even a download that is to keep it. */
function proxySettings(): SandboxRuntimeConfig {
  const settings = commonSettings();
  Object.defineProperty(settings.network, "allowedDomains", { get: () => (wrapping.getStore() ? undefined : []) });
  return settings;
}

function filesystemFor({ hidden, readable, writable, readOnly }: FileAccess): SandboxRuntimeConfig["filesystem"] {
  // The library mounts a readable folder over a writable one inside it, unless that is hidden first.
  const covered = writable.filter((path) => isWithin(path, readable) && statSync(path).isDirectory());
  const literally = (...paths: string[]) => paths.map((path) => ({ path, literal: true as const }));
  return {
    denyRead: literally(...hidden, ...covered),
    allowRead: literally(...readable, ...writable),
    allowWrite: literally(...writable),
    denyWrite: literally(...readOnly, ...existing(ALWAYS_WRITABLE).filter((path) => !isWithin(path, writable))),
    allowGitConfig: true,
  };
}

/** The library puts placeholders such as `.bashrc` in this process's working folder if that is writable. */
async function awayFrom<T>(folders: string[], work: () => Promise<T>): Promise<T> {
  const here = process.cwd();
  if (!isWithin(here, folders)) return work();
  process.chdir("/usr");
  return work().finally(() => process.chdir(here));
}

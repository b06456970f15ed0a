import { lstatSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Arrange } from "../acp/arrangement.ts";
import type { PermissionPolicy } from "../agent.ts";
import { OpenCodeServer } from "./opencode-server.ts";
import { OpenCodeWatch } from "./opencode-watch.ts";

/** Of those that match, the last counts. */
interface Rule {
  permission: string;
  pattern: string;
  action: "allow" | "ask" | "deny";
}

/** What each policy may refuse, and so must be asked about. */
const GUARDED: Record<PermissionPolicy, string[]> = { worktree: ["edit"], "read-only": ["edit", "bash"], all: [] };

const IGNORED = ["node_modules", "package.json", "package-lock.json", "bun.lock", ".gitignore"];

/** Over the protocol OpenCode tells nothing of its subagents, so a turn also follows its server. */
export const arrange: Arrange = async ({ cwd, env, enclose }, policy) => {
  const server = await OpenCodeServer.onFreePort(cwd);
  const denied = policy === "read-only" ? GUARDED[policy] : [];
  const prepare = enclose && (() => lendIgnoreFile(cwd));
  return {
    prepare,
    args: server.args,
    env: { ...server.env, ...denying(denied, env) },
    async watch(sessionId, watcher) {
      const watch = new OpenCodeWatch(server, sessionId, watcher);
      await askBefore(GUARDED[policy], server, sessionId);
      await server.listen(watch.take);
      return watch;
    },
    // A sandbox with a network of its own hides the server. A subagent's question would then never be answered.
    otherwise: { prepare, env: denying([...denied, "task"], env) },
  };
};

/** OpenCode writes this file into a `.opencode` that lacks it, and will not start if the sandbox forbids that. */
function lendIgnoreFile(cwd: string): () => void {
  const folder = join(cwd, ".opencode");
  const path = join(folder, ".gitignore");
  const statOf = (each: string) => lstatSync(each, { throwIfNoEntry: false });
  if (!statOf(folder)?.isDirectory() || statOf(path)) return () => {};
  writeFileSync(path, IGNORED.join("\n"));
  // The agent may have put a link in the folder's place.
  return () => statOf(folder)?.isDirectory() && rmSync(path, { force: true, recursive: true });
}

/** This variable overrides the user's rules, so nothing but denials is added to it. */
function denying(permissions: string[], { OPENCODE_PERMISSION }: Record<string, string>): Record<string, string> {
  if (permissions.length === 0) return {};
  const own = rulesIn(OPENCODE_PERMISSION).filter(([permission]) => !permissions.includes(permission));
  const all = [...own, ...permissions.map((permission) => [permission, "deny"])];
  return { OPENCODE_PERMISSION: JSON.stringify(Object.fromEntries(all)) };
}

function rulesIn(variable = "{}"): [string, unknown][] {
  try {
    return Object.entries(JSON.parse(variable));
  } catch {
    // OpenCode ignores it too.
    return [];
  }
}

/** Gives the conversation the user's own rules for these, with a question wherever they allow. */
async function askBefore(permissions: string[], server: OpenCodeServer, sessionId: string): Promise<void> {
  if (permissions.length === 0) return;
  // The default agent comes first.
  const [agent] = await server.call<{ permission: Rule[] }[]>("GET", "/agent");
  const rules = permissions.flatMap((permission) =>
    (agent?.permission ?? [])
      .filter((rule) => covers(rule, permission))
      .map(({ pattern, action }): Rule => ({ permission, pattern, action: action === "allow" ? "ask" : action })),
  );
  await server.call("PATCH", `/session/${sessionId}`, { permission: rules });
}

function covers(rule: Rule, permission: string): boolean {
  const wildcard = rule.permission.replace(/[^\w*?]/g, "\\$&").replaceAll("?", ".");
  return new RegExp(`^${wildcard.replaceAll("*", ".*")}$`).test(permission);
}

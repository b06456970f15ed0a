import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, normalize, sep } from "node:path";
import type { PermissionOption, RequestPermissionResponse } from "@agentclientprotocol/sdk";
import type { AgentRequest, PermissionPolicy } from "../agent.ts";
import type { ToolCall } from "./calls.ts";

export interface Permission {
  allowed: boolean;
  reason: string;
}

type Scope = Pick<AgentRequest, "cwd" | "mcpServers">;

const READING = ["read", "search", "think", "fetch"];
/** One command on tasks, in which a shell finds nothing to expand, redirect or run besides. */
const TASK_COMMAND =
  /^coppice (add|edit|list|show|note|done|block|accept|reject)( ([\w./:@#=,+ -]|'[^']*'|"[^"$`\\]*")*)?$/;
const MAX_LINKS = 40;

export function judge(call: ToolCall, policy: PermissionPolicy, { cwd, mcpServers = [] }: Scope): Permission {
  if (policy === "all") return { allowed: true, reason: "the policy allows everything" };
  if (!call.edits && mcpServers.some(({ name }) => isToolOf(name, call))) {
    return { allowed: true, reason: "it is a tool that Coppice provided" };
  }
  if (policy === "read-only") {
    // An agent that is denied our tools has only these.
    if (call.kind === "execute" && !call.edits && TASK_COMMAND.test(`${call.command ?? call.title}`))
      return { allowed: true, reason: "it is one of Coppice's commands" };
    const allowed = !call.edits && READING.includes(call.kind);
    return { allowed, reason: allowed ? "it only reads" : "this session may only read" };
  }
  if (!call.edits) return { allowed: true, reason: "it is not an edit" };
  if (call.paths.length === 0) return { allowed: false, reason: "the edit names no file" };
  const outside = call.paths.find((path) => !isInside(cwd, path));
  if (outside !== undefined) return { allowed: false, reason: `${outside} is outside the worktree` };
  return { allowed: true, reason: "the edit is inside the worktree" };
}

/** Answers for this once: a lasting answer would skip later checks, and may be saved in the user's settings. */
export function answer(options: PermissionOption[], allowed: boolean): RequestPermissionResponse {
  const option = options.find(({ kind }) => kind === (allowed ? "allow_once" : "reject_once"));
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}

/** The protocol does not say which server a tool belongs to, but most agents' titles for it do. */
function isToolOf(name: string, { server, title }: ToolCall): boolean {
  const prefix = [`mcp__${name}__`, `mcp.${name}.`, `${name}_`].find((text) => title.startsWith(text));
  return server === name || (prefix !== undefined && /^[\w-]+$/.test(title.slice(prefix.length)));
}

function isInside(cwd: string, path: string): boolean {
  const root = realpathSync.native(cwd);
  const absolute = isAbsolute(path) ? path : `${root}${sep}${path}`;
  // `link/..` means one thing to the system and another to a program that tidies the path first.
  const readings = [absolute, normalize(absolute)].map((reading) => destination(reading));
  return (
    !path.startsWith("~") && readings.every((real) => real !== undefined && `${real}${sep}`.startsWith(root + sep))
  );
}

/** Where a write would land, though the file, its folders or a link's target may not exist yet. */
function destination(path: string, links = 0): string | undefined {
  const missing: string[] = [];
  for (let head = path; links < MAX_LINKS && head !== dirname(head); head = dirname(head)) {
    const real = attempt(() => realpathSync.native(head));
    if (real) return join(real, ...missing);
    const target = attempt(() => readlinkSync(head));
    if (target) {
      const start = isAbsolute(target) ? [target] : [dirname(head), target];
      return destination([...start, ...missing].join(sep), links + 1);
    }
    missing.unshift(basename(head));
  }
  return undefined;
}

function attempt(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

import type { Command } from "commander";

interface CommandFile {
  heading: string;
  names: string[];
  load(): Promise<{ register(program: Command): void }>;
}

/** In the order that help shows them. */
const FILES: CommandFile[] = [
  { heading: "Start", names: ["init"], load: () => import("./init.ts") },
  { heading: "Start", names: ["demo"], load: () => import("./demo.ts") },
  { heading: "Start", names: ["completion"], load: () => import("./completion.ts") },
  { heading: "Write tasks", names: ["add", "edit", "note", "dep", "promote"], load: () => import("./write.ts") },
  { heading: "Write tasks", names: ["rm"], load: () => import("./remove.ts") },
  { heading: "Write tasks", names: ["plan"], load: () => import("./plan.ts") },
  { heading: "See tasks", names: ["list", "ready", "search"], load: () => import("./list.ts") },
  { heading: "See tasks", names: ["show"], load: () => import("./show.ts") },
  { heading: "See tasks", names: ["status"], load: () => import("./status.ts") },
  { heading: "See tasks", names: ["why", "tree", "graph"], load: () => import("./shape.ts") },
  { heading: "See tasks", names: ["log"], load: () => import("./log.ts") },
  { heading: "See tasks", names: ["board"], load: () => import("./board.ts") },
  {
    heading: "Run agents",
    names: ["run", "detached-run", "check", "pause", "resume", "stop"],
    load: () => import("./run.ts"),
  },
  {
    heading: "Step in",
    names: ["report", "ask", "answer", "tell", "take", "land", "undo"],
    load: () => import("./people.ts"),
  },
  { heading: "Run agents", names: ["allow"], load: () => import("./allow.ts") },
  { heading: "Run agents", names: ["worker"], load: () => import("./worker.ts") },
  {
    heading: "Work on tasks",
    names: ["claim", "release", "submit", "accept", "reject", "done", "block", "fail", "cancel", "reopen"],
    load: () => import("./lifecycle.ts"),
  },
  { heading: "Equip agents", names: ["setup"], load: () => import("./setup.ts") },
  { heading: "Equip agents", names: ["prime", "hook"], load: () => import("./prime.ts") },
  { heading: "Equip agents", names: ["opencode", "operations"], load: () => import("./opencode.ts") },
  { heading: "Equip agents", names: ["bg"], load: () => import("./background.ts") },
  { heading: "Equip agents", names: ["mcp"], load: () => import("./mcp.ts") },
  { heading: "Follow code", names: ["context", "drift", "scan", "anchor"], load: () => import("./anchors.ts") },
  { heading: "Follow code", names: ["hub"], load: () => import("./hub.ts") },
  { heading: "Move and keep data", names: ["import"], load: () => import("./import.ts") },
  { heading: "Move and keep data", names: ["export"], load: () => import("./export.ts") },
  { heading: "Move and keep data", names: ["sync", "doctor", "archive"], load: () => import("./upkeep.ts") },
  { heading: "Move and keep data", names: ["clean"], load: () => import("./clean.ts") },
];

/** Loads only the file that defines `name`, so that a command pays for no other. Help needs them all. */
export async function registerCommands(program: Command, name?: string): Promise<void> {
  const defining = FILES.find((file) => name !== undefined && file.names.includes(name));
  for (const { heading, load } of defining ? [defining] : FILES) {
    (await load()).register(program.commandsGroup(`${heading}:`));
  }
}

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { coppice, newProject } from "./support.ts";

export interface Sleeper {
  id: string;
  seconds: number;
  dependsOn: string[];
}

/** A task's title is how long it takes. */
export const SLEEP = 'sleep "$COPPICE_TASK_TITLE"; : > "$COPPICE_TASK_ID"';

export function independent(count: number, seconds: number): Sleeper[] {
  return Array.from({ length: count }, (_, index) => ({ id: `t${index}`, seconds, dependsOn: [] }));
}

export function projectOf(tasks: Sleeper[]): string {
  const dir = newProject();
  mkdirSync(join(dir, ".coppice/tasks"), { recursive: true });
  for (const [index, { id, seconds, dependsOn }] of tasks.entries()) {
    const fields = `title: "${seconds}"\ndependsOn: [${dependsOn}]\ncreatedAt: ${createdAt(index)}`;
    writeFileSync(join(dir, `.coppice/tasks/${id}.md`), `---\n${fields}\n---\n`);
  }
  coppice(dir, "ready");
  return dir;
}

export function createdAt(index: number): string {
  return new Date(Date.UTC(2026, 0, 1, 0, 0, index)).toISOString();
}

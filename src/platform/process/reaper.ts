import { spawn } from "node:child_process";
import type { Socket } from "node:net";

/** Each line lists the groups that are running. The input ends when the process that writes it does. */
const SCRIPT = `while read -r line; do groups=$line; done
[ -n "$groups" ] || exit
for group in $groups; do kill -s TERM -- "-$group"; done
sleep 3
for group in $groups; do kill -s KILL -- "-$group"; done`;

/** Ends process groups as soon as this process dies, so that no agent goes on spending with nobody to take its work. */
export class Reaper {
  readonly #groups = new Set<number>();
  #input: Socket | undefined;

  watch(group: number): void {
    this.#groups.add(group);
    this.#tell();
  }

  forget(group: number): void {
    if (this.#groups.delete(group)) this.#tell();
  }

  close(): void {
    this.#input?.end();
  }

  #tell(): void {
    this.#input ??= startReaper();
    this.#input.write(`${[...this.#groups].join(" ")}\n`);
  }
}

/** If it cannot start, or is killed too, the groups are still on record for whoever clears up. */
function startReaper(): Socket {
  const child = spawn("/bin/sh", ["-c", SCRIPT], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  child.on("error", () => {}).unref();
  return (child.stdin as Socket).on("error", () => {}).unref();
}

import { messageOf } from "../src/model/errors.ts";
import { randomId } from "../src/model/ids.ts";
import { execAgent } from "../src/platform/agents/exec.ts";
import { Launcher } from "../src/platform/agents/launcher.ts";
import { findRepository } from "../src/platform/git/repository.ts";
import { Supervisor, windUp } from "../src/platform/process/supervisor.ts";
import { stateDirOf } from "../src/platform/project/paths.ts";
import { requireSettings, type Settings } from "../src/platform/project/settings.ts";
import { requireSandbox } from "../src/platform/sandbox/availability.ts";
import { Worktree } from "../src/platform/worktrees/worktree.ts";
import { removeWorktrees, Worktrees } from "../src/platform/worktrees/worktrees.ts";
import { leaveOut, report } from "./report.ts";
import { exec, median, newProject, timeOfNode } from "./support.ts";

const ROUNDS = 15;
const OPEN = { read: [], write: [] };

export async function run(): Promise<void> {
  const limited = { ...OPEN, network: ["example.com", "localhost:5432"] };
  const problem = await requireSandbox({ sandbox: limited }).catch(messageOf);
  if (problem) return leaveOut("sandbox", problem);
  const root = newProject();

  const [without, node] = [await timesWith(root, null), timeOfNode()];
  for (const [name, sandbox] of Object.entries({ "": OPEN, ", with a list of hosts": limited })) {
    const times = await timesWith(root, sandbox);
    for (const what of ["turn", "check"] as const) {
      const added = times[what] - without[what];
      report(`Added to a ${what}${name} (${(added / node).toFixed(1)}x node -e 0)`, added / 1000, " s", 0.3);
    }
    report(`Added once, to a run's first command${name}`, (times.first - without.first) / 1000, " s");
  }
}

/** The milliseconds that a command which does nothing takes. */
async function timesWith(
  root: string,
  sandbox: Settings["sandbox"],
): Promise<Record<"first" | "turn" | "check", number>> {
  const repository = findRepository(root);
  const supervisor = Supervisor.start(stateDirOf(repository), randomId("r"));
  const pool = new Worktrees({
    root,
    repository,
    settings: requireSettings(root, { sandbox }),
    supervisor,
    warn: console.warn,
  });
  const launcher = new Launcher(pool.sandbox, async () => ({ value: null }));
  const { signal } = new AbortController();
  try {
    const worktree = new Worktree(pool, "worker");
    await worktree.reset({ commit: exec(root, "git", "rev-parse", "HEAD").trim(), branches: ["main"] });
    const check = async () => (await worktree.run({ command: "true", signal })).status === 0;
    const turn = async () => {
      // Under a preset's name, so that it is given that agent's settings and a place for its conversation.
      const request = {
        agent: execAgent("true", "claude"),
        place: worktree.place,
        prompt: "",
        idleMs: 60_000,
        totalMs: 60_000,
        signal,
      };
      return (
        (await launcher.launch({ ...request, caller: { role: "session", conversation: "bench" } }).result).outcome ===
        "finished"
      );
    };
    return {
      first: await medianOf(check, 1),
      turn: await medianOf(turn, ROUNDS),
      check: await medianOf(check, ROUNDS),
    };
  } finally {
    await launcher.close();
    await windUp(supervisor, () => removeWorktrees(root, supervisor));
  }
}

async function medianOf(succeeds: () => Promise<boolean>, rounds: number): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    if (!(await succeeds())) throw new Error("The command failed.");
    times.push(performance.now() - start);
  }
  return median(times);
}

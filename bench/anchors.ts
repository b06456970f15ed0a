import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { anchorOn, headOf } from "../src/tracking/anchors/create.ts";
import { findTarget } from "../src/tracking/anchors/target.ts";
import { WorkingTree } from "../src/tracking/anchors/working-tree.ts";
import { report, timed } from "./report.ts";
import { againstNode, coppice, exec, median, newProject, time } from "./support.ts";

const [FILES, FUNCTIONS, ANCHORS_PER_FILE] = [200, 25, 5];

export async function run(): Promise<void> {
  const dir = newProject();
  mkdirSync(join(dir, "src"));
  for (let file = 0; file < FILES; file++) save(dir, file, functionsOf(file));
  exec(dir, "git", "add", "-A");
  exec(dir, "git", "commit", "-m", "Add code");
  await addAnchoredTasks(dir);

  const expecting = (state: string, path: string) => {
    const [found] = JSON.parse(coppice(dir, "context", "t-0-0", "--json")).anchors;
    if (found.state !== state || found.path !== path) throw new Error(`Found ${found.state} in ${found.path}`);
  };
  reportRatio(
    "context, file unchanged",
    againstNode(() => expecting("fresh", "src/m0.ts")),
    2.5,
  );

  // Each round changes both files, so nothing that an earlier one found can be reused.
  const [moved = "", ...rest] = functionsOf(0);
  const afterMove = (round: number) => {
    save(dir, 0, [`// ${round}`, ...rest]);
    save(dir, 1, [`// ${round}`, ...functionsOf(1), moved.replace("total > 100", "total > 250")]);
    expecting("drifted", "src/m1.ts");
  };
  reportRatio("context, first look after a move and an edit", againstNode(afterMove, 7), 15);
  reportRatio(
    "context, later looks",
    againstNode(() => expecting("drifted", "src/m1.ts"), 7),
  );

  for (const changed of [0, 10, 50, 200]) {
    const rounds = [1, 2, 3].map((round) => {
      exec(dir, "git", "checkout", "--", "src");
      for (let file = 0; file < changed; file++) save(dir, file, functionsOf(file, 100 + changed + round));
      return time(() => {
        const drifted = JSON.parse(coppice(dir, "drift", "--json")).length;
        if (drifted !== changed * ANCHORS_PER_FILE) throw new Error(`${drifted} drifted in ${changed} files`);
      });
    });
    report(`drift over 1,000 anchors, ${changed} of ${FILES} files changed`, median(rounds), " ms");
  }
  const again = time(() => coppice(dir, "drift", "--json"));
  report("drift again, with no change since", again, " ms");
}

function reportRatio(what: string, { ms, ratio }: ReturnType<typeof againstNode>, target?: number): void {
  report(timed(what, ms), ratio, "x node", target);
}

function functionsOf(file: number, limit = 100): string[] {
  return Array.from(
    { length: FUNCTIONS },
    (_, index) => `export function price${file}x${index}(order: Order, rate: number): number {
  let total = order.lines${index}.reduce((sum, line) => sum + line.cost${file} * rate, 0);
  if (total > ${limit} && order.customer.tier${index} !== "none") {
    total -= discount${file}x${index}(order.customer, total);
  }
  return Math.round(total + shipping${index}(order));
}`,
  );
}

function save(dir: string, file: number, functions: string[]): void {
  writeFileSync(join(dir, `src/m${file}.ts`), `${functions.join("\n\n")}\n`);
}

async function addAnchoredTasks(dir: string): Promise<void> {
  const [tree, head] = [new WorkingTree(dir), await headOf(dir)];
  mkdirSync(join(dir, ".coppice/tasks"), { recursive: true });
  for (let file = 0; file < FILES; file++) {
    for (let index = 0; index < ANCHORS_PER_FILE; index++) {
      const anchor = await anchorOn(tree, await findTarget(tree, `src/m${file}.ts#price${file}x${index}`), head, {
        inBulk: true,
      });
      const text = `---\ntitle: Review price ${file}x${index}\nanchors: [${JSON.stringify(anchor)}]\n---\n`;
      writeFileSync(join(dir, `.coppice/tasks/t-${file}-${index}.md`), text);
    }
  }
  coppice(dir, "list");
}

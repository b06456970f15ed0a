import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startBoard } from "../support/board.ts";
import { project } from "../support/repo.ts";

test.each(["backlog/backlog-md", "taskmaster/tursi-ai"])(
  "the board marks the critical path that graph gives: %s",
  async (name) => {
    const folder = join(import.meta.dirname, "../../../shared/corpus", name);
    const repo = project();
    cpSync(join(folder, "data"), repo.path("data"), { recursive: true });
    repo.json("import", JSON.parse(readFileSync(join(folder, "expected.json"), "utf8")).path);
    const { criticalPath, nodes } = repo.json("graph");

    const { url } = await startBoard(repo);
    url.pathname = "/api/plan";
    url.searchParams.set(
      "input",
      JSON.stringify({ all: false, open: nodes.map(({ id }) => id), shut: [], limit: 1000 }),
    );
    const plan = await (await fetch(url)).json();
    const marked = (level) =>
      level.nodes.flatMap(({ card, critical, inside }) => (critical ? [card, ...(inside ? marked(inside) : [])] : []));
    // A task is marked too if it holds one that is on the path.
    const holders = marked(plan).map(({ parent }) => parent);
    const onPath = marked(plan)
      .map(({ id }) => id)
      .filter((id) => criticalPath.includes(id) || !holders.includes(id));
    expect(criticalPath.length).toBeGreaterThan(1);
    expect([plan.criticalLength, onPath.toSorted()]).toEqual([criticalPath.length, criticalPath.toSorted()]);
  },
);

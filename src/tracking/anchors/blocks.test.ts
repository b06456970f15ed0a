import { expect, it } from "vitest";
import { change, withoutHistory } from "../../../test/support/anchored.ts";
import { BLOCKS, unmarked } from "../../../test/support/block-samples.ts";
import { gitRepo } from "../../../test/support/repo.ts";
import { anchorOn, headOf } from "./create.ts";
import { locateAnchors } from "./locate.ts";
import { CodeFile } from "./source.ts";
import { preferQuickStart } from "./syntax/parser.ts";
import { findTarget, targetIn } from "./target.ts";
import { WorkingTree } from "./working-tree.ts";

preferQuickStart();

const samples = Object.entries(BLOCKS).map(([path, marked]) => ({ path, ...unmarked(marked) }));
const filesWith = (edit) => Object.fromEntries(samples.map(({ path, text }) => [path, edit(text)]));

async function meant(path, text, reading) {
  const { kind, place } = await targetIn(new CodeFile(path, Buffer.from(text)), { path, ...reading });
  return { name: kind === "symbol" ? place.symbol : "", ...place.source.linesOf(place) };
}

it.each(samples)("a block of $path is named by its first line or its name", async ({ path, text, blocks }) => {
  expect(blocks).not.toEqual([]);
  for (const saved of [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
    for (const block of blocks) {
      expect(await meant(path, saved, { from: `${block.startLine}` })).toEqual(block);
      if (block.name) expect(await meant(path, saved, { symbol: block.name })).toEqual(block);
    }
  }
});

it.each([
  ["guide.md", { symbol: "Installation" }, "Guide.Installation"],
  ["guide.md", { symbol: "what-is-new-in-20" }, "Guide.What is new in 2.0?"],
  ["guide.md", { from: "15" }, ""],
  ["routes.js", { symbol: "/users/:id" }, "mount.GET /users/:id"],
  ["routes.js", { from: "7" }, "mount"],
  ["cart.test.ts", { symbol: "doesn't start full" }, "cart.doesn't start full"],
  ["cart.test.ts", { from: "7" }, "cart.doesn't start full"],
  ["cart.lua", { symbol: "Cart:total" }, "Cart.total"],
  ["main.tf", { symbol: "bucket.logs" }, "resource.bucket.logs"],
])("in %s, %j means %j", async (path, reading, name) => {
  expect((await meant(path, unmarked(BLOCKS[path]).text, reading)).name).toBe(name);
});

it("a name that is not found in a file with a syntax error is refused with that cause", async () => {
  await expect(meant("ci.yml", "jobs:\n\tbuild: make\n", { symbol: "jobs.build" })).rejects.toThrow(
    "could not be parsed",
  );
});

it("every block drifts, whole, when it is edited and shifted, with or without history", async () => {
  const repo = gitRepo(filesWith((text) => text));
  const [tree, head] = [new WorkingTree(repo.dir), await headOf(repo.dir)];
  const [anchors, expected] = [[], []];
  const edit = (text) => text.replaceAll("OLD", "NEW").replace(/\n/, "\n\n");
  for (const { path, blocks } of samples) {
    for (const { startLine, endLine } of blocks) {
      anchors.push(await anchorOn(tree, await findTarget(tree, `${path}:${startLine}`), head, { inBulk: true }));
      const shifted = (line) => line + Number(line > 1);
      expected.push({ state: "drifted", moved: false, path, startLine: shifted(startLine), endLine: shifted(endLine) });
    }
  }
  change(repo, filesWith(edit));
  expect(await locateAnchors(repo.dir, anchors)).toMatchObject(expected);
  expect(await locateAnchors(withoutHistory(filesWith(edit)).dir, anchors)).toMatchObject(expected);
});

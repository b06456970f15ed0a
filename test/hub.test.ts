import { rmSync } from "node:fs";
import { expect, it } from "vitest";
import { SAMPLES } from "./support/code-samples.ts";
import { project } from "./support/repo.ts";

const { wrap, define, other } = SAMPLES.ts;
const FILE = "src/parcel.ts";
const NODE = "node:src/parcel.ts:Parcel.postage";
const files = {
  [FILE]: wrap([`/**\n * What it costs to send.\n */\n${define("postage")}`, other]),
  "src/parcel.test.ts": "new Parcel().postage(1, 2);\n",
  "test/letter.test.ts": "new Letter().postage();\n",
  ".gitignore": "built/\ncoverage/\n",
  "built/parcel.js": "function postage() {}\n",
};

it("indexes what git does not ignore, and then only what changed", () => {
  const repo = project(files);
  expect(repo.json("hub", "status")).toEqual({ indexed: false });
  expect(repo.error("hub", "show", "postage").message).toContain("hub index");
  expect(repo.json("hub", "index")).toEqual({ files: 3, symbols: 3, parsed: 3, removed: 0 });
  expect(repo.json("hub", "index")).toMatchObject({ parsed: 0 });

  repo.write("new.py", 'def f(a):\n    """Does little."""\n\ndef f(a, b): pass\n');
  rmSync(repo.path("test/letter.test.ts"));
  expect(repo.json("hub", "status")).toMatchObject({ indexed: true, stale: 2 });
  expect(repo.json("hub", "index")).toEqual({ files: 3, symbols: 5, parsed: 1, removed: 1 });
  expect(repo.error("hub", "show", "f").message).toContain("node:new.py:f\n  node:new.py:f~2");
  expect(repo.json("hub", "show", "node:new.py:f")).toMatchObject({ doc: "Does little.", signature: "def f(a)" });
  const id = repo.add("Second", "--at", "node:new.py:f~2");
  expect(repo.json("hub", "show", "node:new.py:f~2").tasks).toMatchObject([{ id }]);
});

it("gives context a node's facts, which are never stale", () => {
  const repo = project(files);
  repo.write(".coppice/config.yaml", "coverage: coverage/lcov.info\n");
  repo.write("coverage/lcov.info", `SF:${repo.path(FILE)}\r\nDA:7,3\r\nDA:9,0\r\nDA:15,1\r\nend_of_record\r\n`);
  repo.json("hub", "index");
  const id = repo.add("Price it", "--at", `${FILE}#postage`);
  expect(repo.json("show", id).anchors[0].node).toBe(NODE);
  expect(repo.json("context", id).anchors[0].node).toEqual({
    id: NODE,
    path: FILE,
    symbol: "Parcel.postage",
    kind: "method",
    startLine: 6,
    endLine: 12,
    signature: "postage(weight: number, rate: number): number",
    doc: "What it costs to send.",
    complexity: 3,
    lines: 7,
    tests: ["src/parcel.test.ts"],
    coverage: { covered: 1, total: 2 },
  });

  repo.write(FILE, wrap([define("price").replace(" && weight < 20", ""), other]));
  repo.write("test/shop.ts", "new Parcel().price(1, 2);\n");
  const now = { id: "node:src/parcel.ts:Parcel.price", complexity: 2, tests: ["test/shop.ts"], coverage: null };
  expect(repo.json("context", id).anchors[0].node).toMatchObject(now);
  expect(repo.json("hub", "show", NODE)).toMatchObject(now);
});

it("counts the same decisions in every language", () => {
  const samples = Object.entries(SAMPLES);
  const repo = project(
    Object.fromEntries(samples.map(([type, { wrap, define }]) => [`a.${type}`, wrap([define("postage")])])),
  );
  repo.json("hub", "index");
  const id = repo.add("All", ...samples.flatMap(([type]) => ["--at", `a.${type}#postage`]));
  const nodes = repo.json("context", id).anchors.map(({ node }) => [node.path, node.complexity]);
  expect(nodes).toEqual(samples.map(([type]) => [`a.${type}`, 3]));
});

it("binds existing anchors once, reports the rest, and leaves them working without it", () => {
  const repo = project(files);
  const id = repo.add("Price it", "--at", `${FILE}#postage`, "--at", `${FILE}#label`, "--at", ".gitignore");
  const [before] = repo.json("show", id).anchors;
  repo.write(FILE, wrap([define("postage")]));
  const first = repo.json("hub", "migrate");
  expect(first.bound).toMatchObject([{ task: id, node: NODE }]);
  expect(first.unbound.map(({ reason }) => reason)).toEqual(["its code is gone", "it is not on a symbol"]);
  expect(repo.json("hub", "migrate")).toEqual({ ...first, bound: [], alreadyBound: 1 });
  expect(repo.json("show", id).anchors[0]).toEqual({ ...before, node: NODE });

  repo.write(".git/coppice/hub.db", "Not a database, and long enough to have a header.".repeat(10));
  const { stdout, stderr } = repo.run("context", id, "--json");
  expect([JSON.parse(stdout).anchors[0].state, stderr]).toEqual(["fresh", expect.stringContaining("hub index")]);
  expect(repo.json("hub", "index")).toMatchObject({ parsed: 3 });
});

it("flags drift as files are saved, until it is stopped", async () => {
  const repo = project(files);
  repo.add("Price it", "--at", `${FILE}#postage`);
  const watcher = repo.start("hub", "watch");
  await watcher.printed(/Watching/);
  repo.write(FILE, wrap([define("postage", "rate", 250)]));
  await watcher.printed(/Indexed 2 symbols[\s\S]*Price it\n {2}drifted {2}src\/parcel.ts:3-9/);
  repo.write(FILE, files[FILE]);
  await watcher.printed(/fresh {2}src\/parcel.ts:6-12/);
  watcher.child.kill("SIGINT");
  expect((await watcher.ended).status).toBe(0);
});

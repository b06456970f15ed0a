import { expect, test } from "vitest";
import { SAMPLES } from "../support/code-samples.ts";
import { gitRepo, Repo, scratch } from "../support/repo.ts";
import { buildLastRelease } from "./release.ts";

const { wrap, define, other } = SAMPLES.ts;

test("anchors that the last release made are followed here, in a full clone and a shallow one", () => {
  const settings = (port) => `web:\n  image: shop\n  port: ${port}\n`;
  const repo = gitRepo({ "a.ts": wrap([define("postage"), other]), "b.yml": settings(80), "c.txt": "Notes\n" });
  const old = new Repo(repo.dir, {}, buildLastRelease());
  old.json("init");
  const places = ["a.ts#postage", "a.ts:4-6", "b.yml:2", "c.txt", "a.ts#label"];
  const { id } = old.json("add", "Old", ...places.flatMap((at) => ["--at", at]));
  repo.commit();
  repo.write("a.ts", wrap([define("postage", "rate", 250)]));
  repo.write("b.yml", `# Shop\n${settings(443)}`);
  repo.git("mv", "c.txt", "d.txt");
  repo.commit();

  const found = [
    { state: "drifted", startLine: 3, endLine: 9, moved: false },
    { state: "drifted", startLine: 4, endLine: 6, moved: false },
    { state: "fresh", startLine: 3, endLine: 3, moved: false },
    { state: "fresh", path: "d.txt" },
  ];
  expect(repo.json("context", id).anchors).toMatchObject([...found, { state: "gone" }]);

  const clone = new Repo(scratch());
  clone.git("clone", "--depth=1", `file://${repo.dir}`, ".");
  expect(clone.json("context", id).anchors).toMatchObject([...found, { state: "ambiguous", historyMissing: true }]);
  expect(clone.run("drift").stdout).toContain("a.ts#Parcel.label may be gone; this clone lacks the history");
  clone.git("fetch", "--unshallow");
  expect(clone.json("context", id).anchors).toMatchObject([
    { diff: expect.any(String) },
    {},
    {},
    {},
    { state: "gone" },
  ]);

  // The other way round, for a teammate who has not upgraded.
  repo.json("anchor", "accept", id, "1");
  repo.commit();
  const teammate = new Repo(scratch(), {}, old.cli);
  teammate.git("clone", repo.dir, ".");
  teammate.write("a.ts", wrap([define("price", "rate", 250)]));
  expect(teammate.json("context", id).anchors[0]).toMatchObject({ state: "drifted", symbol: "Parcel.price" });
});

test("a symbol index that the last release built gains the constants of files that have not changed", () => {
  const repo = gitRepo({ "limits.py": "ROWS = 3\n" });
  const old = new Repo(repo.dir, {}, buildLastRelease());
  old.json("init");
  old.json("hub", "index");
  expect(old.error("hub", "show", "ROWS").code).toBe("not_found");
  expect(repo.json("hub", "show", "ROWS")).toMatchObject({ kind: "variable", path: "limits.py" });
});

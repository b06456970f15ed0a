import { rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { anchored, change, withoutHistory } from "../../../test/support/anchored.ts";
import { SAMPLES } from "../../../test/support/code-samples.ts";
import { gitRepo, Repo, scratch } from "../../../test/support/repo.ts";
import { createAnchor } from "./create.ts";
import { locateAnchors } from "./locate.ts";
import { preferQuickStart } from "./syntax/parser.ts";

preferQuickStart();

const { wrap, define, other } = SAMPLES.java;
const postage = define("postage");
const inClass = (name, members) => wrap(members).replace("Parcel", name);
const unsure = { state: "ambiguous", historyMissing: true };

describe("without the original", () => {
  it("a symbol is followed through a rename, new parameters, a move and a renamed file", async () => {
    const { givenAlone } = await anchored({ "A.java": wrap([postage, other]) }, "A.java#postage");
    const found = (path, symbol) => ({ state: "drifted", path, symbol });
    expect(await givenAlone({ "A.java": wrap([other, define("price")]) })).toMatchObject(
      found("A.java", "Parcel.price"),
    );
    expect(await givenAlone({ "A.java": wrap([define("postage", "zone")]) })).toMatchObject(
      found("A.java", "Parcel.postage"),
    );
    const edited = define("postage", "rate", 7);
    expect(await givenAlone({ "A.java": wrap([other]), "B.java": inClass("Till", [edited]) })).toMatchObject(
      found("B.java", "Till.postage"),
    );
    expect(await givenAlone({ "A.java": null, "post/A.java": wrap([edited, other]) })).toMatchObject(
      found("post/A.java", "Parcel.postage"),
    );
  });

  it("a copy that was always there is not taken for it, wherever that has gone", async () => {
    const files = { "A.java": wrap([postage, other]), "B.java": wrap([other, postage]) };
    const { givenAlone } = await anchored(files, "A.java#postage");
    expect(await givenAlone({ "A.java": wrap([other]) })).toEqual({ state: "gone" });
    expect(await givenAlone({ "A.java": null })).toEqual({ state: "gone" });
    expect(await givenAlone({ "A.java": wrap([other]), "B.java": null, "C.java": files["B.java"] })).toMatchObject(
      unsure,
    );
  });

  it("a deleted constructor is not taken for its class", async () => {
    const files = { "A.java": wrap([postage.replace("int postage", "Parcel"), other]) };
    const { givenAlone } = await anchored(files, "A.java:3");
    expect(await givenAlone({ "A.java": wrap([other]) })).toEqual({ state: "gone" });
  });

  it("lines are followed through an edit, are in doubt when rewritten, and are gone when their neighbours meet", async () => {
    const { givenAlone } = await anchored({ "A.java": wrap([postage]) }, "A.java:6-6");
    const replaced = (line) => givenAlone({ "A.java": `\n${wrap([postage]).replace(/.*discounted.*\n/, line)}` });
    expect(await replaced('total = discounted(total, "größe 📦", 2);\n')).toMatchObject({
      state: "drifted",
      startLine: 7,
      endLine: 7,
    });
    expect(await replaced("audit.record(this);\n")).toMatchObject(unsure);
    expect(await replaced("")).toEqual({ state: "gone" });
  });
});

it.each([
  ["SHA-256", "sha256", "\n"],
  ["CRLF", "sha1", "\r\n"],
])("a clone of a %s repository has the original of code that was anchored uncommitted", async (_, format, ending) => {
  const repo = new Repo(scratch());
  repo.git("init", `--object-format=${format}`);
  repo.git("config", "user.name", "tester");
  repo.git("config", "user.email", "tester@example.com");
  repo.commit();
  repo.write("A.java", wrap([postage]).replaceAll("\n", ending));
  const anchor = await createAnchor(repo.dir, "A.java#postage");
  repo.commit();
  change(repo, { "A.java": null, "B.java": wrap([define("price")]) });
  rmSync(repo.path(".git/coppice"), { recursive: true });
  for (const commit of [anchor.commit, "0".repeat(anchor.commit.length)]) {
    const [now] = await locateAnchors(repo.dir, [{ ...anchor, commit }]);
    expect(now).toMatchObject({ path: "B.java", diff: expect.stringContaining("-  int postage(") });
  }
});

it("a folder drifts with any file in it, is followed when renamed, and is gone when emptied", async () => {
  const inside = (folder, last = "3\n") => ({
    [`${folder}/a.txt`]: "1\n",
    [`${folder}/in/b.txt`]: "2\n",
    [`${folder}/c.txt`]: last,
  });
  const { repo, anchor, given, givenAlone } = await anchored({ ...inside("lib"), ".gitignore": "*.log\n" }, "lib");
  expect(anchor.path).toBe("lib/");
  expect(await given({ "lib/run.log": "Ignored\n", "library.txt": "Outside\n" })).toMatchObject({ state: "fresh" });
  rmSync(repo.path(".git/coppice"), { recursive: true });
  const { diff } = await given({ "lib/c.txt": "4\n", "lib/new.txt": "5\n" });
  expect(diff.match(/^[-+][\w.]+/gm)).toEqual(["-c.txt", "+c.txt", "+new.txt"]);
  expect(await given({ lib: null })).toEqual({ state: "gone" });
  expect(await given(inside("src/core", "4\n"))).toMatchObject({ state: "drifted", path: "src/core/", moved: true });

  const without = Object.fromEntries(Object.keys(inside("lib")).map((path) => [path, null]));
  expect(await givenAlone({ ...without, ...inside("core") })).toMatchObject({ state: "fresh", path: "core/" });
  expect(await givenAlone({ ...without, ...inside("core", "4\n") })).toMatchObject({
    ...unsure,
    candidates: [{ path: "core/" }],
  });
});

it("an anchor is short, and has none of a secret that is in or beside its code", async () => {
  const [key, password] = ["9f8e7d6c5b4a39281706f5e4", "correct-horse"];
  const routes = `app.post("/hooks/${key}", (request) => {\n  signIn("${password}", () => {\n    go(request);\n  });\n});\n`;
  const repo = gitRepo({ "routes.js": routes, "keys.yml": `${key}:\n  - password: ${password}\n    user: ana\n` });
  const anchors = [];
  for (const at of ["routes.js:1", "routes.js:2", "routes.js:3-3", "keys.yml:1", "keys.yml:2"])
    anchors.push(await createAnchor(repo.dir, at));
  expect(anchors[0].symbol).toBe("POST /hooks/…");
  for (const anchor of anchors) {
    expect(JSON.stringify(anchor)).not.toMatch(/9f8e7d|horse/);
    expect(anchor.fingerprint.length).toBeLessThan(220);
  }
  repo.write(".gitignore", ".env\n");
  const clues = [];
  for (const text of [password, "other words"]) {
    repo.write(".env", `PORT=80\nPASSWORD=${text}\n`);
    clues.push((await createAnchor(repo.dir, ".env:1")).fingerprint.slice(16));
  }
  expect(clues[0]).toBe(clues[1]);

  const [now] = await locateAnchors(withoutHistory({ "routes.js": `\n${routes}` }).dir, anchors);
  expect(now).toMatchObject({ state: "fresh", startLine: 2, moved: false });
});

import { rmSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { anchored } from "../../../test/support/anchored.ts";
import { SAMPLES } from "../../../test/support/code-samples.ts";
import { gitRepo } from "../../../test/support/repo.ts";
import { createAnchor } from "./create.ts";
import { locateAnchors } from "./locate.ts";

const { wrap, define, other } = SAMPLES.java;
const postage = define("postage");
const overload = "int postage(Letter letter) {\n  return letter.isLarge() ? LARGE : STANDARD;\n}";

function dropHistory(repo) {
  repo.git("add", "-A");
  repo.git("commit", "--amend", "-m", "Squashed");
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("gc", "--prune=now");
}

describe("a symbol", () => {
  it("is gone when deleted, though an overload and a copy elsewhere remain", async () => {
    const files = { "A.java": wrap([postage, overload]), "B.java": wrap([postage]) };
    const { given } = await anchored(files, "A.java:3");
    expect(await given({ "A.java": wrap([overload]), "B.java": wrap([other, postage]) })).toEqual({ state: "gone" });
  });

  it("is gone when other code takes its place", async () => {
    const { given } = await anchored({ "A.java": wrap([postage]) }, "A.java:3");
    expect(await given({ "A.java": wrap([other]) })).toEqual({ state: "gone" });
  });

  it("does not take the new name of a look-alike", async () => {
    const twin = (name) => define(name, "surcharge", 500);
    const { given } = await anchored({ "A.java": wrap([postage, twin("freight")]) }, "A.java:3");
    expect(await given({ "A.java": wrap([twin("freightCost")]) })).toEqual({ state: "gone" });
  });

  it("is followed when renamed while an overload keeps the name", async () => {
    const { given } = await anchored({ "A.java": wrap([postage, overload]) }, "A.java:3");
    const now = await given({ "A.java": wrap([overload, define("byWeight")]) });
    expect(now).toMatchObject({ state: "drifted", symbol: "Parcel.byWeight", startLine: 7 });
  });

  it("is ambiguous when it was copied to two places", async () => {
    const { given } = await anchored({ "A.java": wrap([postage, other]) }, "A.java:3");
    const now = await given({ "A.java": wrap([other]), "B.java": wrap([postage]), "C.java": wrap([postage]) });
    expect(now.state).toBe("ambiguous");
    expect(now.candidates.map(({ path }) => path)).toEqual(["B.java", "C.java"]);
  });

  it("stays with its name when its body moves to a helper", async () => {
    const { given } = await anchored({ "A.java": wrap([postage]) }, "A.java:3");
    const wrapper = "int postage(int weight) {\n  return priced(weight, STANDARD);\n}";
    expect(await given({ "A.java": wrap([define("priced"), wrapper]) })).toMatchObject({ symbol: "Parcel.postage" });
  });

  it("is known by its callers when renamed and rewritten at once", async () => {
    const shop = (name) => `class Shop {\n  int due = parcel.${name}(3, 4);\n}\n`;
    const { given } = await anchored({ "A.java": wrap([postage]), "Shop.java": shop("postage") }, "A.java:3");
    const rewritten = wrap(["int quote(int grams, int zone) {\n  return carrier.ask(grams, zone);\n}"]);
    expect(await given({ "A.java": rewritten })).toEqual({ state: "gone" });
    expect(await given({ "Shop.java": shop("quote") })).toMatchObject({ state: "drifted", symbol: "Parcel.quote" });
  });

  it("can be anchored below something that derails the parser", async () => {
    const { ts } = SAMPLES;
    const text = `const half = f((, {[\n  <A extends\n\nconst b = ['x'] as const\n\n${ts.wrap([ts.define("postage")])}`;
    const { anchor } = await anchored({ "a.ts": text }, "a.ts:10");
    expect(anchor.symbol).toBe("Parcel.postage");
  });

  it("is followed over commits that leave nothing of the original", async () => {
    const { repo, given } = await anchored({ "A.java": wrap([postage, other]) }, "A.java:3");
    const rewritten =
      "int cost(int weight, int rate) {\n  Quote quote = carrier.ask(zone, today());\n  return quote.cents();\n}";
    for (const methods of [
      [define("cost"), other],
      [rewritten, other],
    ]) {
      repo.write("A.java", wrap(methods));
      repo.commit();
    }
    const now = await given({ "A.java": wrap([other]), "B.java": wrap([rewritten]) });
    expect(now).toMatchObject({ state: "drifted", path: "B.java", symbol: "Parcel.cost" });
  });

  it("does not pass to a stranger that took its name some commits after it was deleted", async () => {
    const { repo, given } = await anchored({ "A.java": wrap([postage, other]) }, "A.java:3");
    repo.write("A.java", wrap([other]));
    repo.commit();
    const stranger = "int postage(int weight, int rate) {\n  int total = weight * stamps(rate);\n  return total;\n}";
    expect(await given({ "B.java": wrap([stranger]) })).toMatchObject({
      state: "ambiguous",
      candidates: [{ path: "B.java" }],
    });
  });

  it("has a diff when it was anchored before being committed", async () => {
    const repo = gitRepo();
    repo.write("A.java", wrap([postage]));
    const anchor = await createAnchor(repo.dir, "A.java#postage");
    repo.write("A.java", wrap([define("price", "rate", 7)]));
    const [now] = await locateAnchors(repo.dir, [anchor]);
    expect(now.diff).toContain("@@ -3,6 +3,6 @@\n-  int postage(");
  });

  it("has a diff after a rebase has dropped its commit", async () => {
    const { repo, anchor, given } = await anchored({ "A.java": wrap([postage, other]) }, "A.java:3");
    await given({ "A.java": wrap([other]), "B.java": wrap([define("price")]) });
    dropHistory(repo);
    expect(() => repo.git("cat-file", "-e", anchor.commit)).toThrow();
    expect(await given()).toMatchObject({ path: "B.java", diff: expect.stringContaining("+  int price(") });
  });

  it("is found by its fingerprint in a clone that never had the original", async () => {
    const { repo, given } = await anchored({ "A.java": wrap([postage, overload]) }, "A.java:3");
    await given({ "A.java": wrap([overload, define("postage", "rate", 7)]) });
    dropHistory(repo);
    rmSync(repo.path(".git/coppice"), { recursive: true });
    expect(await given()).toMatchObject({ state: "drifted", startLine: 7 });
    expect(await given({ "A.java": wrap([overload, define("price")]) })).toMatchObject({ symbol: "Parcel.price" });
    expect((await given({ "A.java": wrap([overload]) })).state).toBe("gone");
    expect(await given({ "B.java": wrap([postage]) })).toMatchObject({ state: "fresh", path: "B.java" });
  });

  it("is found in a clone whose line endings differ from the author's", async () => {
    const { repo, given } = await anchored({ "A.java": wrap([other, postage]) }, "A.java#postage");
    repo.write("A.java", `\uFEFF${wrap([other, postage]).replaceAll("\n", "\r\n")}`);
    const anchor = await createAnchor(repo.dir, "A.java#postage");
    rmSync(repo.path(".git/coppice"), { recursive: true });
    await given({ "A.java": wrap([define("price")]) });
    expect((await locateAnchors(repo.dir, [anchor]))[0].diff).toContain("-  int postage(");
  });
});

describe("lines", () => {
  const guide =
    "# Guide\n\n## Install\n\nDownload the archive and unpack it.\nThen run the installer as root.\n\n## Use\n\nStart it.\n";
  const paragraph = "Download the archive and unpack it.\nThen run the installer as root.\n";

  it("follow an edit, a rewrap, a move and a deletion in Markdown", async () => {
    const { given } = await anchored({ "guide.md": guide }, "guide.md:5-6");
    expect(await given({ "guide.md": `Note.\n\n${guide}` })).toMatchObject({
      state: "fresh",
      startLine: 7,
      endLine: 8,
    });
    expect(await given({ "guide.md": guide.replace("as root", "as yourself") })).toMatchObject({
      state: "drifted",
      endLine: 6,
    });
    const rewrapped = guide.replace(
      paragraph,
      "Download the archive\nand unpack it. Then run\nthe installer as root.\n",
    );
    expect(await given({ "guide.md": rewrapped })).toMatchObject({ state: "drifted", startLine: 5, endLine: 7 });
    expect(await given({ "guide.md": guide.replace(paragraph, "Use your package manager.\n") })).toEqual({
      state: "gone",
    });
    expect(await given({ "install.md": `# Install\n\n${paragraph}` })).toMatchObject({
      state: "fresh",
      path: "install.md",
    });
  });

  it("are told from their twins by context", async () => {
    const service = (name, replicas = 2) => `${name}:\n  image: ${name}\n  replicas: ${replicas}\n  port: 80\n`;
    const { given } = await anchored({ "a.yaml": service("web") + service("api") }, "a.yaml:7");
    expect(await given({ "a.yaml": service("db") + service("web") + service("api") })).toMatchObject({ startLine: 11 });
    expect(await given({ "a.yaml": service("web") + service("api", 5) })).toMatchObject({
      state: "drifted",
      startLine: 7,
    });
    expect(await given({ "a.yaml": service("web") })).toEqual({ state: "gone" });
  });

  it("follow a statement that a formatter has spread out", async () => {
    const { given } = await anchored({ "A.java": wrap([postage]) }, "A.java:6-6");
    const spread = postage.replace('(total, "größe 📦")', '(\n      total,\n      "größe 📦"\n    )');
    expect(await given({ "A.java": wrap([spread]) })).toMatchObject({ state: "drifted", startLine: 6, endLine: 9 });
  });

  it("follow statements into the function that they were extracted to", async () => {
    const { given } = await anchored({ "A.java": wrap([postage]) }, "A.java:5-7");
    const block = postage.split("\n").slice(2, 5).join("\n");
    const now = await given({
      "A.java": wrap([postage.replace(block, "  adjust();"), `void adjust() {\n${block}\n}`]),
    });
    expect(now).toMatchObject({ state: "fresh", symbol: "Parcel.adjust" });
  });

  it("stay on their text under any edits to other lines", async () => {
    const lines = Array.from({ length: 30 }, (_, index) => (index % 3 === 0 ? "---" : `entry number ${index}`));
    const { given } = await anchored({ "list.txt": lines.join("\n") }, "list.txt:14-17");
    const around = (kept) => fc.tuple(fc.subarray(kept), fc.array(fc.constantFrom("", "---", "é 🌳", "entry number")));
    const edits = fc.tuple(around(lines.slice(0, 13)), around(lines.slice(17)), fc.constantFrom("\n", "\r\n"));
    await fc.assert(
      fc.asyncProperty(edits, async ([above, below, ending]) => {
        const now = await given({
          "list.txt": [...above.flat(), ...lines.slice(13, 17), ...below.flat()].join(ending),
        });
        expect(now).toMatchObject({ state: "fresh", startLine: above.flat().length + 1 });
      }),
      { numRuns: 40 },
    );
  });
});

it("anchors code in a file with a Latin-1 header, but not the header", async () => {
  const bytes = Buffer.concat([Buffer.from("// J\xfalio\r\n", "latin1"), Buffer.from(wrap([postage]))]);
  const { repo, anchor, given } = await anchored({ "A.java": bytes }, "A.java#postage");
  expect(bytes.toString("utf8", ...anchor.span)).toMatch(/^int postage[\s\S]*total\);\n {2}}$/);
  await expect(createAnchor(repo.dir, "A.java:1")).rejects.toThrow("not UTF-8");
  expect(await given({ "A.java": wrap([other, postage]) })).toMatchObject({ state: "fresh", startLine: 7 });
});

it("follows a whole file through an edit and an untracked rename", async () => {
  const { given } = await anchored({ "A.java": wrap([postage, other]) }, "A.java");
  expect(await given({ "A.java": wrap([postage]) })).toMatchObject({ state: "drifted", symbol: null });
  expect(await given({ "A.java": null, "B.java": wrap([overload]) })).toEqual({ state: "gone" });
  expect(await given({ "C.java": wrap([postage, other]) })).toMatchObject({
    state: "fresh",
    path: "C.java",
    moved: true,
  });
});

it("follows a source file that is too large to parse by its text", async () => {
  const filler = `// ${"x".repeat(1000)}\n`.repeat(2200);
  const { anchor, given } = await anchored({ "A.java": wrap([postage]) + filler }, "A.java:4");
  expect(anchor.symbol).toBeUndefined();
  expect(await given({ "A.java": `\n${wrap([postage])}${filler}` })).toMatchObject({ state: "fresh", startLine: 5 });
});

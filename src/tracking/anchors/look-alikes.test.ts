import { describe, expect, it } from "vitest";
import { anchored } from "../../../test/support/anchored.ts";
import { preferQuickStart } from "./syntax/parser.ts";

preferQuickStart();

const lines = (startLine, endLine = startLine) => ({ state: "drifted", startLine, endLine });

/** Without the original, an anchor may say that it does not know, but nothing else that is different. */
async function expectEverywhere(path, [before, after], at, wanted) {
  const { given, givenAlone } = await anchored({ [path]: before }, path + at);
  expect(await given({ [path]: after })).toMatchObject(wanted);
  const alone = await givenAlone({ [path]: after });
  expect(alone).toMatchObject(alone.state === "ambiguous" ? { historyMissing: true } : wanted);
}

describe("a line", () => {
  const host = (name, mode) => `host ${name} {\n  owner ${name}-team;\n  mode ${mode} access;\n}\n\n`;

  it("that is edited where it stands does not jump to a new copy of its old text", async () => {
    const versions = [host("logs", "open"), host("logs", "shut") + host("site", "open")];
    await expectEverywhere("hosts.conf", versions, ":3-3", lines(3));
    const flat = (...limits) => limits.map((limit, at) => `step ${at} begins\nsleep for ${limit} seconds\n`).join("");
    await expectEverywhere(
      "steps.txt",
      [`${flat(5)}done\n`, `${flat(9)}done\nagain\nsleep for 5 seconds\n`],
      ":2",
      lines(2),
    );
  });

  it("does not pass to a new block that has its old one's boilerplate", async () => {
    const { given } = await anchored({ "hosts.conf": host("logs", "open") }, "hosts.conf:3-3");
    expect((await given({ "hosts.conf": host("mail", "open") })).state).toBe("ambiguous");
  });

  it("stays with its key when all the values change, and goes with it", async () => {
    const pins = (...versions) => versions.map((each, at) => each && `lib${"abc"[at]}==${each}\n`).join("");
    await expectEverywhere(
      "pins.txt",
      [pins("1.0.0", "3.1.4", "2.0.0"), pins("3.1.4", "9.8.7", "3.1.5")],
      ":2",
      lines(2),
    );
    await expectEverywhere("pins.txt", [pins("1.0.0", "3.1.4", "2.0.0"), pins("1.0.0", "", "3.1.4")], ":2", {
      state: "gone",
    });
  });

  it("stays put when a heading is added above it or within its range", async () => {
    const guide = (above, within) => `# Use\n\nStart it.\n\n${above}Wait a bit.\n\n${within}Then stop it.\n`;
    await expectEverywhere("a.md", [guide("", ""), guide("# Later\n", "")], ":5", { state: "fresh", startLine: 6 });
    await expectEverywhere("a.md", [guide("", ""), guide("", "# Last\n")], ":5-7", lines(5, 8));
  });

  it("at either end of a range stays in it when reworded", async () => {
    const notes = (first, last) => `Title\n${first}\nKeep the valve shut.\nCheck the gauge daily.\n${last}\nSigned\n`;
    const versions = [
      notes("Open the door", "Then leave"),
      notes("Unbolt each hatch", "Afterwards, log out\nby radio"),
    ];
    await expectEverywhere("notes.txt", versions, ":2-5", lines(2, 6));
  });
});

describe("a key", () => {
  const job = (name, script) => `  ${name}:\n    runs-on: linux\n    script: ${script}\n`;
  const [build, lint] = ["make all --jobs 4 --keep-going target=release", "checker --strict sources"];
  const before = `jobs:\n${job("build", build)}`;

  it("goes with its renamed block, and not to another that replaces it", async () => {
    const renamed = `jobs:\n${job("lint", lint)}${job("compile", build)}`;
    await expectEverywhere("ci.yml", [before, renamed], "#runs-on", { state: "fresh", symbol: "jobs.compile.runs-on" });
    for (const at of ["#runs-on", ":3-3", "#jobs.build"]) {
      await expectEverywhere("ci.yml", [before, `jobs:\n${job("lint", lint)}`], at, { state: "gone" });
    }
  });

  it("is not called gone when it may have been renamed and edited at once, or moved", async () => {
    const jobs = (name, target) =>
      `jobs:\n${job("lint", lint)}${job(name, build.replace("all", target))}  name: ${name}\n`;
    const { repo, given } = await anchored({ "ci.yml": jobs("build", "all") }, "ci.yml#jobs.build");
    expect(await given({ "ci.yml": jobs("pack", "dist docs site --silent") })).toMatchObject({
      state: "ambiguous",
      candidates: [{ symbol: "jobs.pack" }],
    });
    repo.git("commit", "-am", "Pack");
    repo.write("ci.yml", `jobs:\n${job("lint", lint)}  pack:\n    uses: shared/packer\n`);
    repo.git("commit", "-am", "Share");
    expect(await given()).toMatchObject({ state: "ambiguous", candidates: [{ symbol: "jobs.pack", endLine: 6 }] });

    const split = await anchored({ "a.yml": "tool:\n  strict: true\n  out: dist\n" }, "a.yml#strict");
    expect(await split.given({ "a.yml": "tool:\n  out: dist\n", "b.yml": "other:\n  strict: true\n" })).toMatchObject({
      state: "gone",
    });
    expect(await split.given({ "a.yml": "tool:\n  out: dist\nlint:\n  strict: false\n" })).toMatchObject({
      state: "ambiguous",
      candidates: [{ symbol: "lint.strict" }],
    });
    expect(await split.given({ "a.yml": "tool:\n  out: dist\n", "b.yml": "tool:\n  strict: true\n" })).toMatchObject({
      state: "ambiguous",
      candidates: [{ path: "b.yml", startLine: 2 }],
    });
  });

  it("is told from its twin in another document", async () => {
    const service = (name, replicas) =>
      `kind: Service\nname: ${name}\nspec:\n  image: ${name}\n  replicas: ${replicas}\n`;
    const versions = [
      [service("web", 2), service("api", 2)],
      [service("api", 5), service("web", 2)],
    ];
    await expectEverywhere(
      "all.yml",
      versions.map((each) => each.join("---\n")),
      ":11",
      lines(5),
    );
  });
});

it("a section is not called gone while its text lives on without the heading", async () => {
  const [use, text] = [
    "# Use\n\nStart it.\n\n",
    "Hooks are called before each request is sent.\n\nA hook that throws stops it.\n",
  ];
  const { given, givenAlone } = await anchored({ "a.md": `${use}## Hooks\n\n${text}` }, "a.md#Hooks");
  expect(await given({ "a.md": `${use}Stop it with any key.\n` })).toMatchObject({ state: "gone" });
  expect(await given({ "a.md": use + text })).toMatchObject({
    candidates: [{ path: "a.md", startLine: 5, endLine: 7 }],
  });
  for (const find of [given, givenAlone]) {
    const found = await find({ "a.md": use, "hooks.md": text });
    expect(found).toMatchObject({ state: "ambiguous", candidates: [{ path: "hooks.md", startLine: 1 }] });
  }
});

describe("a function", () => {
  const weigh =
    "  const mass = parcel.items.reduce((sum, item) => sum + item.grams, 0);\n  const boxed = mass + parcel.box.grams * LAYERS;\n";
  const route =
    "  const hub = depots.nearest(parcel.address.postcode);\n  return hub.isOpen(today()) ? hub.lane : depots.fallback.lane;\n";
  const define = (name, body) => `function ${name}(parcel) {\n${body}}\n`;
  const heavy = `${weigh}  return boxed;\n`;

  it("keeps its code when names are swapped or handed on", async () => {
    const before = define("first", heavy) + define("second", route);
    for (const name of ["first", "third"]) {
      const after = define("second", heavy) + define(name, route);
      await expectEverywhere("a.js", [before, after], "#second", { symbol: name });
    }
  });

  it("is not taken for the helper that was extracted from it as it was renamed", async () => {
    const caller = (name) => define("send", `  return post(${name}(parcel), parcel.label);\n`);
    const before = define("priceOf", `${weigh}  return tariff(boxed);\n`) + caller("priceOf");
    const after = define("price", "  return tariff(massOf(parcel));\n") + define("massOf", heavy) + caller("price");
    await expectEverywhere("a.js", [before, after], "#priceOf", { symbol: "price" });
  });

  it("is itself beside valid code that the grammar cannot read, and gone when such code replaces it", async () => {
    const c = (name, call) =>
      `int ${name}(struct list *all) {\n  if (all->size == 0) {\n    ${call};\n  }\n  return 0;\n}\n`;
    const [before, odd] = [c("is_empty", "note(all->owner)"), "warn(NEXT(const char *, all->names), all->log)"];
    await expectEverywhere("a.c", [before, c("is_empty", odd) + c("other", odd)], "#is_empty", lines(1, 6));
    const other = `int show(char **argv) {\n  ${odd};\n  return 0;\n}\n`;
    await expectEverywhere("a.c", [before, other], "#is_empty", { state: "gone" });
  });

  it("that is a test can be named as a test runner prints it", async () => {
    const { anchor } = await anchored(
      { "a.test.js": 'describe("cart", () => {\n  it("is empty", () => {});\n});\n' },
      "a.test.js#cart > is empty",
    );
    expect(anchor.symbol).toBe("cart.is empty");
  });

  it("that is a test is followed when retitled, and not into a like test that replaces it", async () => {
    const test = (title, item) =>
      `it("${title}", () => {\n  const cart = makeCart();\n  cart.add(${item});\n  expect(cart.total()).toBe(${item}.price);\n});\n`;
    const before = test("adds a book", "book");
    await expectEverywhere("a.test.js", [before, test("prices one book", "book")], ":1", { symbol: "prices one book" });
    await expectEverywhere("a.test.js", [before, test("takes vouchers", "voucher")], ":1", { state: "gone" });
  });
});

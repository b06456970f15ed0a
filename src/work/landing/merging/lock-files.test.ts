import { describe, expect, test } from "vitest";
import { keepsPins, lockToolOf, startingLock } from "./lock-files.ts";

/** Each writes a lock file with these packages, whose digest differs with them. */
const LOCKS = {
  "package-lock.json": (pins) =>
    JSON.stringify(
      {
        packages: {
          "": { dependencies: Object.fromEntries(pins.map(([name]) => [name, "*"])) },
          ...Object.fromEntries(pins.map(([name, version]) => [`node_modules/@x/${name}`, { version }])),
        },
      },
      null,
      2,
    ),
  "pnpm-lock.yaml": (pins) =>
    `packages:\n${pins.map(([name, version]) => `\n  '@x/${name}@${version}':\n    resolution: {integrity: x}\n`).join("")}`,
  "yarn.lock": (pins) =>
    `# yarn lockfile v1\n\n${pins.map(([name, version]) => `\n${name}@^1:\n  version "${version}"\n`).join("")}`,
  "bun.lock": (pins) =>
    `{\n  "packages": {${pins.map(([name, version]) => `\n    "${name}": ["${name}@${version}", "", {}],\n`).join("")}  }\n}\n`,
  "Cargo.lock": (pins) =>
    `version = 4\n\n[[package]]\nname = "app"\nversion = "0.1.0"\ndependencies = [\n${pins.map(([name]) => ` "${name}",\n`).join("")}]\n${tables(pins)}`,
  "poetry.lock": (pins) => `${tables(pins)}\n[metadata]\ncontent-hash = "${digestOf(pins)}"\n`,
  "Gemfile.lock": (pins) =>
    `GEM\n  remote: https://a.example/\n  specs:\n${pins.map(([name, version]) => `    ${name} (${version})\n`).join("")}\nDEPENDENCIES\n${pins.map(([name]) => `  ${name}\n`).join("")}`,
  "composer.lock": (pins) =>
    JSON.stringify(
      { "content-hash": digestOf(pins), packages: pins.map(([name, version]) => ({ name, version })) },
      null,
      4,
    ),
};

const digestOf = (pins) => `digest_${pins.flat().join("_").replaceAll(".", "")}`;
const tables = (pins) =>
  pins.map(([name, version]) => `\n[[package]]\nname = "${name}"\nversion = "${version}"\n`).join("");

describe.each(Object.entries(LOCKS))("%s", (name, write) => {
  const lock = (pins) => Buffer.from(write(Object.entries(pins)));
  const tool = lockToolOf(name, "", () => true);
  const files = {
    base: lock({ base: "1.0.0" }),
    ours: lock({ base: "1.0.0", right: "1.2.0" }),
    theirs: lock({ base: "1.0.1", left: "1.1.0" }),
  };
  const both = { base: "1.0.1", left: "1.1.0", right: "1.2.0" };

  test("the tool starts from both sides' pins", async () => {
    const sortedLines = (bytes) =>
      `${bytes}`
        .replace(/digest_\w+/, "")
        .split(/,?\n/)
        .sort();
    expect(sortedLines(await startingLock(tool, files))).toEqual(sortedLines(lock(both)));
  });

  test("what the tool writes must neither move a pin nor undo a side's upgrade", () => {
    expect(keepsPins(tool, lock(both), files)).toBe(true);
    expect(keepsPins(tool, lock({ ...both, left: "1.9.0" }), files)).toBe(false);
    expect(keepsPins(tool, lock({ ...both, base: "1.0.0" }), files)).toBe(false);
  });
});

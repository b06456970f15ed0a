import { readFileSync, rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { SAMPLES } from "../../../test/support/code-samples.ts";
import { gitRepo } from "../../../test/support/repo.ts";
import { createAnchor } from "./create.ts";
import { locateAnchors } from "./locate.ts";

describe.each(Object.entries(SAMPLES))("in .%s", (extension, { scope, wrap, define, other }) => {
  it("follows a function, and a line in it, through each kind of change", async () => {
    const [path, elsewhere] = [`parcel.${extension}`, `lib/prices.${extension}`];
    const original = wrap([define("postage"), other]);
    const repo = gitRepo({ [path]: original });
    const lineOf = (file, text) => repo.read(file).split(text)[0].split("\n").length;
    const discount = lineOf(path, "discounted");
    const anchor = await createAnchor(repo.dir, `${path}:${discount}`);
    const line = await createAnchor(repo.dir, `${path}:${discount}-${discount}`);

    expect(anchor.symbol).toBe(`${scope}postage`);
    expect(await createAnchor(repo.dir, `${path}#postage`)).toEqual(anchor);
    const bytes = readFileSync(repo.path(path)).toString("utf8", ...anchor.span);
    expect(bytes.replace(/\s+/g, " ")).toBe(define("postage").replace(/\s+/g, " "));

    const given = async (files, state, at, name) => {
      for (const file of [path, elsewhere]) rmSync(repo.path(file), { force: true });
      for (const [file, text] of Object.entries(files)) repo.write(file, text);
      const [symbol, span] = await locateAnchors(repo.dir, [anchor, line]);
      if (state === "gone") return expect([symbol.state, span.state]).toEqual(["gone", "gone"]);
      const moved = at !== path || name !== "postage";
      expect(symbol).toMatchObject({ state, path: at, symbol: scope + name, startLine: lineOf(at, name), moved });
      expect(span).toMatchObject({ path: at, startLine: lineOf(at, "discounted"), endLine: lineOf(at, "discounted") });
      return symbol;
    };

    await given({ [path]: wrap([other, define("postage")]) }, "fresh", path, "postage");
    await given({ [path]: `\uFEFF${original.replaceAll("\n", "\r\n")}` }, "fresh", path, "postage");
    await given({ [path]: original.replaceAll("  ", "\t") }, "drifted", path, "postage");
    await given({ [path]: wrap([define("postage", "tariff"), other]) }, "drifted", path, "postage");
    await given({ [path]: wrap([other, define("price")]) }, "drifted", path, "price");
    await given({ [elsewhere]: original }, "fresh", elsewhere, "postage");
    await given({ [path]: wrap([other]), [elsewhere]: wrap([define("postage")]) }, "fresh", elsewhere, "postage");
    const edited = wrap([define("price", "rate", 250)]);
    const { diff } = await given({ [path]: wrap([other]), [elsewhere]: edited }, "drifted", elsewhere, "price");
    expect(diff).toMatch(/^-.*100.*\n\+.*250/m);
    await given({ [path]: wrap([other]) }, "gone");

    repo.write(path, original.replace("discounted", 'discounted(((" {'));
    const [midEdit] = await locateAnchors(repo.dir, [anchor]);
    expect(midEdit).toMatchObject({ state: "drifted", startLine: lineOf(path, "postage") });
    expect(midEdit.code).not.toMatch(/label/i);
  });
});

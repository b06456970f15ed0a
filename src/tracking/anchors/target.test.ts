import { expect, test } from "vitest";
import { gitRepo } from "../../../test/support/repo.ts";
import { createAnchor } from "./create.ts";

test.each(["a.txt:2-3", "a.txt:L2-L3", "a.txt#L2-L3", "a.txt#L2-3"])("%s names the same lines", async (written) => {
  const repo = gitRepo({ "a.txt": "one\ntwo\nthree\nfour\n" });
  const { span } = await createAnchor(repo.dir, written);
  expect(repo.read("a.txt").slice(...span)).toBe("two\nthree");
});

import { expect, test } from "vitest";
import { gitRepo } from "../../../test/support/repo.ts";
import { replaceFile } from "./disk.ts";

test("a file in the way of a folder is a storage error that names the path", () => {
  const path = gitRepo({ settings: "" }).path("settings/new.json");
  expect(() => replaceFile(path, "{}")).toThrow(`Cannot write ${path}`);
});

import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../../test/support/repo.ts";
import { replaceFile } from "./disk.ts";

test("a file reaches the disk before it takes its name, and its folder after", () => {
  const path = join(scratch(), "task.md");
  const flushed = [];
  const spy = vi.spyOn(fs, "fsyncSync").mockImplementation((descriptor) => {
    flushed.push({ isFolder: fs.fstatSync(descriptor).isDirectory(), isNamed: fs.existsSync(path) });
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });

  replaceFile(path, "Text");
  expect(flushed).toEqual([
    { isFolder: false, isNamed: false },
    { isFolder: true, isNamed: true },
  ]);
});

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { COPIED_GRAMMARS } from "../src/tracking/anchors/syntax/grammars.ts";

test("each grammar that is shipped has its authors' notice, with the terms in full", () => {
  const notices = readFileSync("dist/THIRD-PARTY-NOTICES.txt", "utf8").split(/^== /m);
  const noticeOf = (grammar) => notices.find((notice) => notice.split(" ")[0].endsWith(`tree-sitter-${grammar}`));
  for (const grammar of Object.keys(COPIED_GRAMMARS)) {
    expect(noticeOf(grammar), grammar).toMatch(/Permission is hereby granted[\s\S]*WITHOUT WARRANTY|Apache License/);
    expect(noticeOf(grammar), grammar).not.toContain("Coppice");
  }
  expect(noticeOf("swift")).toContain("Copyright (c) 2021 alex-pinkus\n");
  expect(noticeOf("dart")).toContain("Copyright (c) 2020-2023 UserNobody14 and others\n");
});

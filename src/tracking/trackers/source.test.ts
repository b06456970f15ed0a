import { expect, test } from "vitest";
import { parseSource } from "./source.ts";

test.each([
  ["github:acme/my.app#12", undefined, "github", "acme/my.app#12"],
  [" GitHub: acme/app#12\n", undefined, "github", "acme/app#12"],
  ["https://github.com/acme/app/issues/12#issuecomment-3", undefined, "github", "acme/app#12"],
  ["www.github.com/acme/app/issues/12", undefined, "github", "acme/app#12"],
  ["linear.app/acme/issue/ENG-12", undefined, "linear", "ENG-12"],
  ["github:acme/app#12", "#13", "github", "acme/app#13"],
  ["github:acme/app#12", "github:acme/lib#2", "github", "acme/lib#2"],
  ["linear:eng-12", "13", "linear", "eng-13"],
  ["https://linear.app/acme/issue/ENG-12/add-search", undefined, "linear", "ENG-12"],
  ["github:acme/app", "13", "github", "acme/app#13"],
  ["linear:ENG", "#13", "linear", "ENG-13"],
  ["tk", undefined, "tk", undefined],
  ["tk:ab-12", "34", "tk", "34"],
])("%j with the root %j", (from, root, format, name) => {
  expect(parseSource(from, root)).toMatchObject({ adapter: { format }, name, closesOnMerge: false });
});

test.each(["", "jira:A-1", "github", "github:acme", "github:acme/app#9999999999", "linear:ENG-", "tk:../x"])(
  "%j is refused, with the forms that are taken",
  (from) => {
    expect(() => parseSource(from)).toThrow("Use one of github:OWNER/REPO#N, ");
  },
);

test.each([
  ["github:acme/app", "acme/app"],
  ["https://github.com/acme/app/issues", "acme/app"],
  ["linear:ENG", "ENG"],
  ["https://linear.app/acme/team/ENG/active", "ENG"],
])("%j names a place whose issues are chosen by label", (from, area) => {
  expect(parseSource(from).area).toBe(area);
});

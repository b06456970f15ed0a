import { expect, test } from "vitest";
import { forTheBoard } from "./wording.ts";

test.each([
  ['a is held by Sam. "coppice done a --force" overrules them.', "a is held by Sam."],
  ['a has a child. Finish or cancel them, or run "coppice done a --force".', "a has a child. Finish or cancel them."],
  ["The branch x is gone. Restore it, or name another with --into.", "The branch x is gone. Restore it."],
  ["Cannot claim a: it is in_progress.", "Cannot claim a: it is in progress."],
  [
    'It failed.\n  jest --bail. Run --help.\n"coppice done a --force" finishes it.',
    "It failed.\n  jest --bail. Run --help.",
  ],
])("advice for a terminal is left out: %s", (message, shown) => {
  expect(forTheBoard(message)).toBe(shown);
});

test.each(["The check `npm test -- --ci` failed.", 'A file is broken. See "coppice doctor".', "Use --force."])(
  "a user's command, advice with no button, and the only sentence stay: %s",
  (message) => expect(forTheBoard(message)).toBe(message),
);

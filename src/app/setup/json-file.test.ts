import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { jsonFile } from "./json-file.ts";

const edit = jsonFile("settings.json", [{ at: ["servers", "coppice"], fields: { args: ["mcp"] } }]);

function parsed(text) {
  const errors = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  expect(errors).toEqual([]);
  return value;
}

test.each([
  '{"servers":{"mine":{"url":"http://host/*,"}}}',
  '{ "other": [1, 2] }',
  '{ "other": 1 /* Why, */ }',
  '{ "other": 1, }',
  '{\n  "servers": {\n    "mine": { "args": ["a", "b"] } // Why, and how\n  }\n}\n',
  '{\r\n\t"servers": {\r\n\t\t"mine": 1, // Why\r\n\t\t// "old": 2,\r\n\t},\r\n}\r\n',
  '{\n  "servers": {\n    // None yet\n  },\n}\n',
  '{\n  "servers": { "first": 1 },\n  "servers": { "second": 2 }\n}\n',
  "// Above\n{\n  // Inside\n}\n// Below\n",
])("%j gains the entry, and loses it again to the byte", (text) => {
  const added = edit.add(text);
  const own = parsed(text);
  expect(parsed(added)).toEqual({ ...own, servers: { ...own.servers, coppice: { args: ["mcp"] } } });
  expect(edit.add(added)).toBe(added);
  expect(edit.remove(added)).toBe(text);
});

test("a comment stays beside its own entry", () => {
  expect(edit.add('{\n  "servers": {\n    "mine": { "a": 1 } // Why\n  }\n}')).toContain(
    '    "mine": { "a": 1 }, // Why\n    "coppice": {\n      "args": [\n',
  );
  expect(parsed(edit.add("// Nothing yet"))).toEqual({ servers: { coppice: { args: ["mcp"] } } });
});

test.each([
  ['{"servers": {\n  "coppice": {},\n  // Why\n  "mine": 1\n}}', '{"servers": {\n  // Why\n  "mine": 1\n}}'],
  ['{"servers": { // Why\n"coppice": {}, "mine": 1 }}', '{"servers": { // Why\n "mine": 1 }}'],
  ['{"servers": { "mine": 1, // Why\n"coppice": {} }}', '{"servers": { "mine": 1 // Why\n }}'],
])("removal from %j takes no comment with it", (text, left) => {
  expect(edit.remove(text)).toBe(left);
});

import { expect, it } from "vitest";
import { gitRepo } from "../../../test/support/repo.ts";
import { findTodos } from "./todos.ts";
import { WorkingTree } from "./working-tree.ts";

const CODE = [
  "check<string>(props.first)",
  "retries = 3",
  "const limit = read();",
  "return result",
  "if ready and count > 0:",
  "import os.path",
  "await queue.drain(",
  "eslint-disable-next-line no-console",
  "noqa: E501",
  "pylint: disable=no-member",
];
const PROSE = [
  "if the server is busy",
  "return early when it is empty",
  "parse() is called twice",
  "import it lazily",
  "one (or both) of them",
];

it("a comment's next line carries its title on only if it is prose", async () => {
  const repo = gitRepo({ "notes.conf": [...CODE, ...PROSE].map((line) => `# TODO fix\n# ${line}\n\n`).join("") });
  const titles = (await findTodos(new WorkingTree(repo.dir), [])).map(({ text }) => text);
  expect(titles).toEqual([...CODE.map(() => "fix"), ...PROSE.map((line) => `fix ${line}`)]);
});

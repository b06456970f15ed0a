import { expect, test } from "vitest";
import { READERS } from "./readers.ts";
import { Remarks } from "./remarks.ts";

function read(format, text) {
  const remarks = new Remarks();
  const items = READERS[format]([{ name: "saved", path: "saved", text }], { remarks });
  return { items, remarks: remarks.list() };
}

const fullWidth = (text) => text.replace(/[!-~]/g, (c) => String.fromCharCode(c.charCodeAt(0) + 0xfee0));

test.each([
  ["in full width", fullWidth],
  ["with no-break spaces", (text) => `\u00a0${text.replaceAll(" ", "\u00a0")}\u00a0`],
  ["with a full stop", (text) => `${text}.`],
])("ids, labels and words from a list mean the same %s", (_, retyped) => {
  const samples = {
    jira: [
      "Summary,Issue key,Issue id,Issue Type,Status,Resolution,Priority,Labels,Parent,Inward issue link (Blocks)\nMenu,<CAF-1>,<100>,<Epic>,<To Do>,,,,,\nFax,CAF-2,101,Bug,<Done>,<Won't Do>,<High>,<old kit>,<100>,<CAF-1>",
      { kind: "bug", status: "cancelled", priority: 1, labels: ["old kit"], parent: "caf-1", dependsOn: ["caf-1"] },
    ],
    linear: [
      "ID,Title,Status,Priority,Labels,Parent issue,Blocked by\n<CAF-1>,Menu,<In Progress>,,,,\nCAF-2,Fax,<Triage>,<4>,<old kit>,<CAF-1>,<CAF-1>",
      { kind: "draft", status: "open", priority: 3, labels: ["old kit"], parent: "caf-1", dependsOn: ["caf-1"] },
    ],
    github: [
      '[{"number":"<7>","title":"Fax","body":"","state":"<CLOSED>","stateReason":"<NOT_PLANNED>","labels":["<bug>"]}]',
      { key: "7", kind: "bug", status: "cancelled" },
    ],
    ralph: [
      '[{"id":"<US-2>","title":"Fax","priority":"<2>","passes":"<true>","dependsOn":["<US-1>"]},{"id":"US-1","title":"Menu","priority":1}]',
      { key: "us-2", status: "done", dependsOn: ["us-1"] },
    ],
    beads: [
      '{"id":"bd-1","title":"Sign off","status":"<open>","issue_type":"task","ephemeral":"<true>"}',
      { kind: "draft", status: "open" },
    ],
  };
  for (const [format, [text, last]] of Object.entries(samples)) {
    const saved = (change) => text.replace(/<(.*?)>/g, (_, word) => change(word));
    const { items, remarks } = read(format, saved(retyped));
    expect(items.at(-1), format).toMatchObject(last);
    expect(remarks, format).toEqual(read(format, saved(String)).remarks);
  }
});

const withParent = (id) => `Summary;Issue key;Issue id;Parent\nMenu;CAF-1;10020;\nFax;CAF-2;10021;${id}`;

test.each(["1.0020E+04", "1,00200E+04", "10,020", "10.020", "10\u202f020", "10020.00", "10,020.00"])(
  "a spreadsheet's %s is the id 10020",
  (id) => expect(read("jira", withParent(id)).items[1].parent).toBe("caf-1"),
);

test("an id that a spreadsheet has rounded is refused, as it could be any of several", () => {
  expect(() => read("jira", withParent("1.00E+04"))).toThrow(/^saved:3: the Parent "1.00E\+04" has been rounded/);
});

test("the order of Jira's label columns means nothing", () => {
  expect(read("jira", "Summary,Issue key,Labels,Labels\nFax,CAF-1,menu,db").items[0].labels).toEqual(["db", "menu"]);
});

test("a project of Linear's is one project however it is typed, and a total is no issue", () => {
  const rows = ["Tea menu.", "Tea menu", fullWidth("Tea menu"), "tea\u00a0menu", " Tea menu"].map(
    (project, index) => `CAF-${index},Fax, Café,${project}\n`,
  );
  const { items, remarks } = read("linear", `ID,Title,Team,Project\n${rows.join("")}Total,,,5\n`);
  const [project, ...issues] = items;
  expect(project.title).toBe("Tea menu");
  expect(issues.map(({ parent, fields }) => [parent, fields.Team])).toEqual(rows.map(() => [project.key, "Café"]));
  expect(remarks).toEqual([{ message: "Skipped, as the row has no id and no status", items: ["saved:7"] }]);
});

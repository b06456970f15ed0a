import axe from "axe-core";
import { expect, test } from "vitest";
import { runJson, runProject, writeTasks } from "../support/run.ts";
import { openBoard, PHONE } from "./page.ts";

const CODE = 'export function total(lines) {\n  // In cents.\n  return add(lines, "net") + 499;\n}\n';
const DESCRIPTION =
  "# Why\n\nSee [this](https://example.com/).\n\n- [x] One\n- [ ] Two\n\n| a | b |\n| - | - |\n| 1 | 2 |";

/** Something of everything that the board can show. */
function busyProject() {
  const { repo } = runProject({ verify: "true", agents: { echo: { exec: "cat" } } }, { "cart.js": CODE });
  writeTasks(repo, {
    shop: { kind: "project" },
    round: { parent: "shop", kind: "bug", priority: 0, labels: ["money"] },
    tax: { parent: "shop", dependsOn: ["round"] },
    idea: { kind: "draft" },
  });
  runJson(repo, "--review=human", "--exec", "echo Editing; sed s/499/599/ cart.js > new; mv new cart.js");
  const id = repo.add("Gift cards", "--after", "tax", "--at", "cart.js#total", "-d", DESCRIPTION, "--label", "money");
  repo.json("note", id, "A note");
  repo.json("ask", repo.add("Pick a currency"), "Which **one**?", "--option", "Euro", "--option", "Yen");
  repo.json("done", repo.add("Finished", "--parent", "shop"));
  repo.json("bg", "output", repo.json("bg", "start", "Look around", "--agent", "echo").id, "--wait");
  repo.write("cart.js", CODE.replace("499", "0"));
  repo.write(".coppice/tasks/broken.md", "---\ntitle: [\n---\n");
  return { repo, id };
}

test.each([
  ["light", { colorScheme: "light" }],
  ["dark", { colorScheme: "dark" }],
  ["on a phone", PHONE],
])("axe finds no serious violation in any view, and none is too wide: %s", async (_, options) => {
  const { repo, id } = busyProject();
  const { page, visit, press, button } = await openBoard(repo, "board", { ...options, reducedMotion: "reduce" });
  await page.evaluate(axe.source);
  const found = [];
  async function audit(name, sign) {
    await page.locator(`${sign}:visible`).first().waitFor();
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
    for (const { id, impact, nodes } of violations) {
      if (impact === "serious" || impact === "critical")
        found.push(`${name}: ${id} in ${nodes.map(({ html }) => html)}`);
    }
    const isTooWide = (elements) => elements.some((each) => each.scrollWidth > each.clientWidth);
    if (await page.locator("body, main, .drawer-body, dialog").evaluateAll(isTooWide)) found.push(`${name}: too wide`);
  }

  const views = {
    board: ".card",
    plan: ".branch",
    "plan?as=graph": ".node",
    run: ".transcript .output",
    "run?show=sessions": "[aria-label=Sessions] + .pane .output",
    review: ".hunk",
    inbox: ".need .choices",
    [`board?task=${id}`]: ".drawer .hunk",
  };
  for (const [view, sign] of Object.entries(views)) {
    await visit(view);
    await audit(view, sign);
  }
  for (const key of ["e", "m", "?"]) {
    await press(key);
    await audit(`the dialog of ${key}`, "dialog");
    await press("Escape");
  }
  for (const [view, name] of Object.entries({ run: "Start a run", plan: "Plan a goal" })) {
    await visit(view);
    await button(name).click();
    await audit(name, "dialog");
    await press("Escape");
  }
  expect(found).toEqual([]);
});

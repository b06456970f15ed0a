import { expect, test } from "vitest";
import { project } from "../support/repo.ts";
import { writeTasks } from "../support/run.ts";
import { lists, openBoard, PHONE, shows } from "./page.ts";

test("a parent or a blocker that is typed and not picked is never dropped", async () => {
  const repo = project();
  writeTasks(repo, { shop: { title: "The shop" }, tax: { title: "Work out tax" } });
  const { button, dialog, card } = await openBoard(repo);
  await button("New task").click();
  await dialog.getByLabel("Title").fill("Receipts");
  await dialog.getByRole("combobox", { name: "Parent" }).fill("the shop");
  await dialog.getByRole("option", { name: "The shop" }).waitFor();
  await dialog.getByRole("combobox", { name: "Waits for" }).fill("work");
  await button("Add task").click();
  await shows(dialog.getByRole("alert"), "Pick a task from the list");
  await dialog.getByRole("option", { name: "Work out tax" }).click();
  await button("Add task").click();
  await card("Receipts").waitFor();
  expect(repo.json("search", "receipts")).toMatchObject([{ parent: "shop", dependsOn: ["tax"] }]);
});

test("saving merges with a hand edit, shows a diff of what overlaps, and keeps a label's comma", async () => {
  const repo = project();
  writeTasks(repo, { two: {}, three: {} });
  const write = (fields, body) => repo.write(".coppice/tasks/one.md", `---\ntitle: one\n${fields}\n---\n${body}\n`);
  write('labels: ["red, green", old]', "First.\n\nSecond.");
  const { dialog, button, press } = await openBoard(repo, "board?task=one");
  const description = dialog.getByLabel("Description", { exact: true });
  await button("Edit").click();
  await description.fill("First, by me.\n\nSecond.");
  await button("Remove old").click();
  await dialog.getByLabel("Labels").fill("up, down");
  await dialog.getByRole("combobox", { name: "Waits for" }).fill("two");
  await dialog.getByRole("option", { name: "two" }).click();
  write('labels: ["red, green", old, theirs]\ndependsOn: [three]', "First.\n\nSecond.\n\nThird, by hand.");
  await button("Save").click();
  await dialog.waitFor({ state: "detached" });
  expect(repo.json("show", "one")).toMatchObject({
    description: "First, by me.\n\nSecond.\n\nThird, by hand.",
    labels: ["red, green", "theirs", "up, down"],
    dependsOn: ["three", "two"],
  });

  await shows(dialog.page().locator(".drawer .prose"), "Third, by hand.");
  await press("e");
  await description.fill("First, by me.\n\nSecond, by me.\n\nThird, by hand.");
  write("", "First, by hand.\n\nSecond, by hand.\n\nThird, by hand.");
  await button("Save").click();
  await lists(dialog.locator(".hunk :is(.removed, .added)"), ["Second, by hand.", "Second, by me."]);
  expect(repo.json("show", "one").description).toContain("Second, by hand.");
  await button("Keep mine").click();
  await dialog.waitFor({ state: "detached" });
  expect(repo.json("show", "one").description).toBe("First, by hand.\n\nSecond, by me.\n\nThird, by hand.");
});

test("a retry after a lost reply adds the task once, with what was changed in between", async () => {
  const repo = project();
  const { page, button, dialog, card } = await openBoard(repo);
  await page.route("**/api/add?*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button("New task").click();
  await dialog.getByLabel("Title").fill("Only one");
  await button("Add task").click();
  await shows(dialog.getByRole("alert"), "not answering");
  await dialog.getByLabel("Title").fill("Only once");
  await button("Add task").click();
  await card("Only once").waitFor();
  expect(repo.json("list")).toMatchObject([{ title: "Only once" }]);
});

test("part of a word is found, and its column is brought into view", async () => {
  const repo = project();
  writeTasks(repo, { old: { title: "Keyboard navigation" }, other: {} });
  repo.json("cancel", "old", "-m", "No");
  const { page, card } = await openBoard(repo, "board", { viewport: { width: 800, height: 600 } });
  const rightEdge = async () => card("Keyboard navigation").evaluate((each) => each.getBoundingClientRect().right);
  expect(await rightEdge()).toBeGreaterThan(800);
  await page.getByRole("searchbox").fill("navigat");
  await lists(page.locator(".card-title"), ["Keyboard navigation"]);
  expect(await rightEdge()).toBeLessThanOrEqual(800);
  expect(repo.json("search", "navigat")).toMatchObject([{ id: "old" }]);
});

test("on a phone an emptied tab gives way to another, and a moved anchor's old name has room", async () => {
  const code = "export function totalWithShipping(lines) {\n  const sum = add(lines);\n  return sum + 499;\n}\n";
  const repo = project({ "src/checkout/cart.js": code });
  const id = repo.add("Round it", "--at", "src/checkout/cart.js#totalWithShipping");
  const { page, card, drawer } = await openBoard(repo, "board?column=ready", PHONE);
  await card("Round it", "Ready").waitFor();
  repo.json("claim", id);
  repo.git("mv", "src/checkout/cart.js", "src/b.js");
  await card("Round it", "In progress").tap();
  const { width, height } = await drawer.getByText("was src/checkout/cart.js").boundingBox();
  expect([width > 200, height < 45]).toEqual([true, true]);
  expect(await page.locator(".column.chosen").getAttribute("aria-label")).toBe("In progress");
});

test("a refusal names tasks by their titles and no flag, and an old address gets a page", async () => {
  const repo = project();
  const parent = repo.add("The shop");
  repo.add("The cart", "--parent", parent);
  const { page, server, button, dialog } = await openBoard(repo, `board?task=${parent}`);
  await button("Mark done").click();
  await lists(dialog.getByRole("alert"), [
    "“The shop” has 1 unfinished child, such as “The cart”. Finish or cancel them.",
  ]);
  for (const path of ["/?token=old", `/elsewhere${server.url.search}`]) {
    await page.goto(new URL(path, server.url).href);
    await shows(page.getByRole("heading"), "This address does not open the board");
  }
});

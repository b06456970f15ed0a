import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { startBoard } from "../support/board.ts";
import { project } from "../support/repo.ts";
import { statuses, writeTasks } from "../support/run.ts";
import { hasFocus, lists, openBoard, PHONE, shows } from "./page.ts";

const CART =
  "export function total(lines) {\n  const sum = add(lines);\n  const shipping = 499;\n  return sum + shipping;\n}\n";

function backlog(tasks) {
  const repo = project();
  writeTasks(repo, tasks);
  return repo;
}

test("a task is added with its links and its code, then edited and given a note", async () => {
  const repo = project({ "cart.js": CART });
  const { page, button, card, dialog, drawer, press } = await openBoard(repo);
  await button("Add the first task").click();
  await dialog.getByLabel("Title").fill("Add prices");
  await press("Enter");
  await card("Add prices", "Ready").waitFor();

  await button("New task").click();
  await dialog.getByLabel("Title").fill("Round the café's total");
  await dialog.getByLabel("Description", { exact: true }).fill("Round **once**.");
  await dialog.getByLabel("Kind").selectOption("bug");
  await dialog.getByLabel("Labels").fill("cart");
  await press("Enter");
  await dialog.getByLabel("Labels").fill("money");
  await dialog.getByRole("combobox", { name: "Waits for" }).fill("price");
  await dialog.getByRole("option", { name: "Add prices" }).click();
  await dialog.getByLabel("Pin to code").fill("cart.js#nothing");
  await button("Add task").click();
  await shows(dialog.getByRole("alert"), "nothing");
  await dialog.getByLabel("Pin to code").fill("cart.js#total");
  await button("Add task").click();

  await card("Round the café's total", "Waiting").click();
  await lists(drawer.locator("strong"), ["once"]);
  await shows(drawer.locator(".why"), "Add prices");
  await button("Edit").click();
  await dialog.getByLabel("Priority").selectOption("Urgent");
  await button("Save").click();
  await shows(drawer.locator(".properties"), "Urgent");
  await page.getByLabel("Note").fill("Seen on a receipt");
  await press("Control+Enter");
  await shows(drawer.locator(".note"), "Seen on a receipt");

  const [{ id }, blocker] = repo.json("list");
  expect(repo.json("show", id)).toMatchObject({
    ...{ title: "Round the café's total", description: "Round **once**.", kind: "bug", priority: 0 },
    ...{ labels: ["cart", "money"], dependsOn: [blocker.id], anchors: [{ symbol: "total" }] },
    notes: [{ text: "Seen on a receipt" }],
  });
});

test("a card can be dragged only where the lifecycle allows, and a refusal gives its reason", async () => {
  const repo = backlog({ first: {}, second: { dependsOn: ["first"] } });
  const { card, column, dialog, button, page } = await openBoard(repo);
  await card("second", "Waiting").dragTo(column("In progress"));
  await shows(page.locator(".toast"), "“second” cannot go to In progress. It waits for “first”.");
  await card("first", "Ready").dragTo(column("In review"));
  await shows(page.locator(".toast"), "Only a task that is in progress can, and this one is open.");
  await card("second").press("m");
  await shows(dialog.locator(".refused"), /ClaimIt waits for “first”.*ReopenOnly a task that is done, cancelled/);
  await page.keyboard.press("Escape");
  await card("first", "Ready").dragTo(column("In progress"));
  await card("first", "In progress").waitFor();
  expect(statuses(repo)).toEqual({ first: "in_progress", second: "open" });

  await card("first").dragTo(column("Done"));
  await shows(page.locator(".toast"), "That frees 1 task");
  await card("second", "Ready").dragTo(column("Blocked"));
  await dialog.getByLabel("Reason").fill("Needs a key");
  await button("Block").click();
  await card("second", "Blocked").waitFor();
  expect(repo.json("show", "second")).toMatchObject({ status: "blocked", resolution: "Needs a key" });
});

test("finishing another's task is refused until it is forced", async () => {
  const repo = backlog({ theirs: {} });
  repo.json("claim", "theirs", "--as", "agent-1");
  const { card, column, dialog, button } = await openBoard(repo);
  await card("theirs").dragTo(column("Done"));
  await shows(dialog.getByRole("alert"), "agent-1");
  expect(statuses(repo)).toEqual({ theirs: "in_progress" });
  await button("Mark done anyway").click();
  await card("theirs", "Done").waitFor();
});

test("the keyboard alone finds, moves, opens and adds tasks, and the focus follows", async () => {
  const repo = backlog({ apple: {}, birch: {}, cedar: { dependsOn: ["apple"] } });
  const { page, card, drawer, dialog, press } = await openBoard(repo);
  await card("cedar").waitFor();
  await press("j", "ArrowRight", "ArrowDown");
  await hasFocus(card("birch"));
  await press("m");
  await hasFocus(page.getByRole("menuitem", { name: "Claim" }));
  await press("Enter");
  await hasFocus(card("birch", "In progress"));

  await press("Enter");
  await shows(drawer, "claimed it");
  await press("Escape");
  await hasFocus(card("birch"));

  await press("c");
  await hasFocus(dialog.getByLabel("Title"));
  await page.keyboard.type("cherry 1");
  await press("Control+Enter");
  await card("cherry 1", "Ready").waitFor();
  await press("/");
  await page.keyboard.type("cedar");
  await lists(page.locator(".card-title"), ["cedar"]);
  await press("Enter");
  await hasFocus(card("cedar"));
  await press("2");
  await shows(page.locator(".tree"), "cherry 1");
});

test("filters and search are kept in the address", async () => {
  const repo = backlog({
    shop: { kind: "project" },
    a: { title: "Refund an order", labels: ["money"], parent: "shop" },
    b: { title: "Refund a gift", labels: ["money"] },
    c: { title: "List orders", parent: "shop" },
  });
  const { page } = await openBoard(repo);
  const titles = page.locator(".card-title");
  await page.getByRole("searchbox").fill("ord");
  await lists(titles, ["Refund an order", "List orders"]);
  await page.getByLabel("Label", { exact: true }).selectOption("money");
  await page.reload();
  await lists(titles, ["Refund an order"]);
  expect(new URL(page.url()).hash).toBe("#/board?q=ord&label=money");

  await page.getByRole("searchbox").fill('"(');
  await shows(page.getByRole("heading"), "No task matches");
  await page.getByRole("link", { name: "Clear the filters" }).click();
  await page.getByLabel("Project", { exact: true }).selectOption("shop");
  await lists(titles, ["Refund an order", "List orders"]);
});

test("commands and hand edits show without a reload, and a broken file is named", async () => {
  const repo = backlog({ one: {} });
  const { page, card, drawer, visit } = await openBoard(repo);
  await card("one", "Ready").waitFor();
  repo.json("done", "one");
  await card("one", "Done").waitFor();
  repo.write(".coppice/tasks/one.md", "---\ntitle: Saved in place\n---\n");
  await card("Saved in place", "Done").waitFor();
  repo.write(".coppice/tasks/two.md", "---\ntitle: Written by hand\n---\n");
  await card("Written by hand", "Ready").click();

  repo.write(".coppice/tasks/two.md", "---\ntitle: [\n---\n");
  await shows(drawer.getByRole("alert"), "two.md");
  await visit("board");
  await shows(page.locator(".problems"), "1 problem");
  rmSync(repo.path(".coppice/tasks"), { recursive: true });
  writeTasks(repo, { one: {}, two: {} });
  await card("two", "Ready").waitFor();
  repo.write(".coppice/tasks/two.md", "---\ntitle: In a new folder\n---\n");
  await card("In a new folder", "Ready").waitFor();
  expect(await page.locator(".problems").count()).toBe(0);
});

test("anchored code is highlighted, and shows its drift as it is saved", async () => {
  const repo = project({ "cart.js": CART });
  const id = repo.add("Round it", "--at", "cart.js#total");
  const { drawer, button } = await openBoard(repo, `board?task=${id}`);
  await lists(drawer.locator(".hljs-keyword"), ["export", "function", "const", "const", "return"]);
  repo.write("cart.js", `// Prices\n${CART.replace("499", "599")}`);
  await lists(drawer.locator(".hunk .removed"), ["  const shipping = 499;"]);
  await lists(drawer.locator(".hunk .added"), ["  const shipping = 599;"]);
  await button("Accept the drift").click();
  await shows(drawer.locator(".panel-head"), "Fresh");
  expect(repo.json("context", id).anchors).toMatchObject([{ state: "fresh", startLine: 2 }]);
});

test("a large plan opens folded by project, with its critical path marked", async () => {
  const loose = Array.from({ length: 45 }, (_, index) => [`page${index}`, { parent: "pages" }]);
  const repo = backlog({
    ...{ core: { kind: "project" }, pages: { kind: "project" }, launch: { dependsOn: ["serve"] } },
    ...{ store: { parent: "core" }, serve: { parent: "core", dependsOn: ["store"] }, logo: { parent: "core" } },
    ...Object.fromEntries(loose),
  });
  repo.json("done", "logo");
  const { page, button } = await openBoard(repo, "plan");
  await shows(page.locator(".branch"), /core.*1\/3/);
  await button("Graph").click();
  await lists(page.locator(".node-title"), ["core", "launch", "pages"]);
  await button("Subtasks of core").click();
  await page.reload();
  await lists(page.locator(".node.critical .node-title"), ["store", "serve", "launch"]);
  expect(await page.locator(".arrows .critical").count()).toBe(2);
});

test("on a phone the columns are tabs, and a task is moved from its page", async () => {
  const repo = backlog({ one: {}, two: { dependsOn: ["one"] } });
  const { page, card, button } = await openBoard(repo, "board", PHONE);
  await card("one").tap();
  await button("Mark done").tap();
  await button("Close").tap();
  await lists(page.locator(".card-title:visible"), ["two"]);
  await button("Done 1").tap();
  await lists(page.locator(".card-title:visible"), ["one"]);
});

test("a board that has stopped says so, and loses nothing that was typed", async () => {
  const repo = backlog({ one: {} });
  const { page, server, card, button, dialog } = await openBoard(repo);
  await card("one").waitFor();
  await button("New task").click();
  await dialog.getByLabel("Title").fill("Not yet saved");
  server.child.kill("SIGINT");
  expect(await server.ended).toMatchObject({ status: 0, stderr: "" });
  await shows(page.locator(".banner"), "Disconnected");
  await button("Add task").click();
  await shows(dialog.getByRole("alert"), "not answering");
  expect(await dialog.getByLabel("Title").inputValue()).toBe("Not yet saved");

  await startBoard(repo, server.url.port);
  await shows(page.locator(".banner"), "This address is out of date");
  expect(await page.locator(".card").count()).toBe(1);
});

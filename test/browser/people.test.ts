import { expect, onTestFinished, test } from "vitest";
import { savePullRequest } from "../../src/platform/store/pull-requests.ts";
import { NativeTracker } from "../../src/tracking/trackers/native.ts";
import { attemptBranches, gate, landedIds, runJson, runProject, statuses, WRITE, writeTasks } from "../support/run.ts";
import { openIn } from "../support/workspace.ts";
import { lists, openBoard, shows } from "./page.ts";

const PRICE = {
  "price.js": "exports.price = () => 499;\n",
  "price.test.js":
    'require("node:test")("price", () => require("node:assert").equal(require("./price.js").price(), 499));\n',
};

/** It plans one task. At that it asks, then changes the price and its test, and then heeds a comment. */
const AGENT = `prompt=$(cat); echo "$prompt" > "$OUT/prompt"
case "$prompt" in
  *"Plan this goal"*) coppice add "Raise the price" --parent "$COPPICE_TASK_ID" ;;
  *"Say that it is in cents"*) echo "// In cents." >> price.js ;;
  *"Answer from"*) sed -i.old s/499/599/ price.js price.test.js; rm ./*.old ;;
  *) coppice ask "$COPPICE_TASK_ID" "To what?" --option 549 --option 599 ;;
esac`;

/** A run that the board starts outlives it. */
function withAgent(exec, settings = {}, files = undefined) {
  const made = runProject({ agent: "worker", agents: { worker: { exec } }, ...settings }, files);
  onTestFinished(() => void made.repo.run("stop"));
  return made;
}

test("a plan goes from a goal to landed work and back, from the board alone", async () => {
  const { repo, out } = withAgent(AGENT, { verify: "node --test" }, PRICE);
  const { page, button, dialog, press } = await openBoard(repo, "plan", { permissions: ["notifications"] });
  const tab = (name) => page.locator(".top nav").getByRole("link", { name }).click();
  await page.evaluate(
    "window.notices = []; Notification = new Proxy(Notification, { construct: (real, args) => (notices.push(args[0]), new real(...args)) }); 0",
  );
  await tab("Inbox");
  await button("Notify me").click();
  await button("Notices are on").waitFor();

  await tab("Plan");
  await button("Plan a goal").click();
  await dialog.getByLabel("Goal").fill("Charge more");
  await button("Plan it").click();
  await lists(dialog.getByRole("listitem"), ["Raise the price"]);
  await button("Promote").click();
  await shows(dialog.locator(".facts"), /worker.*node --test/);
  await dialog.getByLabel("Keep going").check();
  await button("Start").click();
  await shows(page.locator(".pane-foot"), "To what?");

  await tab("Inbox");
  const need = page.getByRole("article", { name: "Raise the price" });
  await need.getByRole("button", { name: "599" }).click();
  await shows(need, /To review.*changes the tests/);
  expect(await page.evaluate("notices")).toEqual(["Question: Raise the price", "To review: Raise the price"]);
  await need.getByRole("link", { name: "Review" }).click();
  await shows(page.locator(".explanation"), /Why it waits.*price\.test\.js/s);

  await button("Comment on price.js:1").click();
  await page.getByLabel("Your comment on price.js:1").fill("Say that it is in cents");
  await button("Comment on price.test.js:1 (removed)").click();
  await page.getByLabel("Your comment on price.test.js:1").fill("This may go");
  await page.reload();
  await button("Reject with 2 comments").click();
  await press("Control+Enter");
  await shows(page.locator(".hunk .added"), "// In cents.");
  expect(out.read("prompt")).toMatch(
    /price\.js:1\n> exports\.price = \(\) => 599;\nSay that it is in cents\n\nprice\.test\.js:1 \(removed\)\n> .*\nThis may go/,
  );
  expect(landedIds(repo)).toEqual([]);
  await button("Accept").click();
  await shows(page.locator(".toast"), "Landed “Raise the price” on main");
  expect(repo.read("price.js")).toBe("exports.price = () => 599;\n// In cents.\n");

  await tab("Run");
  await button("Stop").click();
  await shows(page.locator(".toolbar"), "Ended");
  await tab("Inbox");
  await button("Undo Raise the price").click();
  await dialog.getByLabel("What is wrong with it").fill("Too dear");
  await dialog.getByRole("button", { name: "Undo" }).click();
  await shows(page.locator(".toast"), "Reverted “Raise the price” on main");
  expect(repo.read("price.js")).toBe(PRICE["price.js"]);
  expect(repo.json("ready")).toMatchObject([{ title: "Raise the price", status: "open" }]);
});

test("with no agent in the settings the page says where to name one, and a plan can be stopped after a reload", async () => {
  const planning = gate();
  const { repo } = runProject();
  writeTasks(repo, { one: {} });
  const { page, button, dialog, visit, press } = await openBoard(repo, "run");
  await button("Start a run").click();
  await button("Start").click();
  await lists(dialog.getByRole("alert"), ['Name an agent in .coppice/config.yaml, as in "agent: claude".']);
  await press("Escape");

  repo.write(".coppice/config.yaml", `agent: slow\nagents: { slow: { exec: "${planning.wait}" } }\n`);
  await visit("plan");
  await button("Plan a goal").click();
  await dialog.getByLabel("Goal").fill("Too much");
  await button("Plan it").click();
  await planning.reached();
  await page.reload();
  await button("Stop").click();
  await page.locator(".errand").waitFor({ state: "detached" });
  expect(statuses(repo)).toEqual({ one: "open" });
});

test("an agent is told something beside its transcript, and hears it before its work lands", async () => {
  const turn = gate();
  const { repo } = withAgent(
    `if grep -q "Use blue"; then echo blue > one.txt; else ${turn.wait}; echo red > one.txt; fi`,
  );
  writeTasks(repo, { one: {} });
  const { page, button } = await openBoard(repo, "run");
  const run = repo.start("run");
  const goOn = await turn.reached();
  await page.getByLabel("Tell the agent").fill("Use blue");
  await button("Send").click();
  await shows(page.locator(".toast"), "will not land until it has heard");
  await goOn();
  expect([(await run.ended).status, repo.read("one.txt")]).toEqual([0, "blue\n"]);
});

test("what is being read stays when other work comes back, when it is amended, and when another has judged it", async () => {
  const again = gate();
  const { repo } = withAgent(
    `[ $COPPICE_ATTEMPT = 1 ] || ${again.wait}; echo "$COPPICE_TASK_ID $COPPICE_ATTEMPT" > $COPPICE_TASK_ID.txt`,
  );
  writeTasks(repo, { x: {}, y: {} });
  repo.json("run", "--detach", "--review=human", "--watch");
  const { page, button, dialog } = await openBoard(repo, "review");
  const [added, listed] = [page.locator(".hunk .added"), page.locator(".list a")];
  await lists(listed.filter({ hasNot: page.locator(".chip") }).locator(".cut-short:first-child"), ["x", "y"]);
  await listed.first().click();
  await lists(added, ["x 1"]);
  await button("Reject").click();
  await dialog.getByLabel("Feedback").fill("Again");
  await dialog.getByRole("button", { name: "Reject" }).click();
  await lists(added, ["y 1"]);
  await (await again.reached())();
  await shows(listed, "Attempt 2");
  expect(await added.allInnerTexts()).toEqual(["y 1"]);

  repo.git(
    "switch",
    attemptBranches(repo).find((branch) => branch.startsWith("coppice/y.")),
  );
  repo.write("y.txt", "amended\n");
  repo.git("commit", "-m", "Amend", "y.txt");
  repo.git("switch", "main");
  await shows(page.getByRole("alert"), "has changed since you opened it");
  expect([await added.allInnerTexts(), await button("Accept").isDisabled()]).toEqual([["y 1"], true]);
  await button("Show it as it is now").click();
  await lists(added, ["amended"]);

  repo.json("cancel", "y", "-m", "Not needed");
  await shows(page.getByRole("alert"), "no longer waits");
  expect([await added.allInnerTexts(), await button("Accept").isDisabled()]).toEqual([["amended"], true]);
  await button("Go on").click();
  await lists(added, ["x 2"]);
});

test("Accept runs the checks that the page states, under the person's name, and a refusal outlives a reload", async () => {
  const check = gate();
  const { repo, out } = runProject({ verify: "true" });
  writeTasks(repo, { one: { verify: "test -f one.txt" }, two: {} });
  runJson(repo, "--review=human", "--exec", WRITE);
  const { page, button, visit } = await openBoard(repo, "review?id=one");
  await shows(page.locator(".pane-head"), "runs true and test -f one.txt and lands");
  const verify = `echo ran >> "$OUT/ran"; if [ -f two.txt ]; then ${check.wait}; echo two is wrong; exit 1; fi`;
  repo.write(".coppice/config.yaml", `flakyRetries: 0\nverify: '${verify}'\n`);
  await shows(page.locator(".pane-head"), verify);
  await button("Accept").click();
  await shows(page.locator(".toast"), "Landed “one”");
  const person = repo.git("config", "user.name");
  expect(out.read("ran")).toContain("ran");
  expect(repo.json("show", "one").history.at(-1)).toMatchObject({ to: "done", actor: person });

  await visit("review?id=two");
  await lists(page.locator(".hunk .added"), ["two"]);
  await button("Accept").click();
  const fail = await check.reached();
  await page.reload();
  await fail();
  await shows(page.locator(".errand"), /two did not land.*two is wrong/s);
  await button("Dismiss").click();
  await page.locator(".errand").waitFor({ state: "detached" });
  expect(statuses(repo)).toEqual({ one: "done", two: "open" });
});

test("a very large file hides no other, and can itself be read", async () => {
  const { repo } = runProject();
  writeTasks(repo, { one: {} });
  runJson(repo, "--review=human", "--exec", "seq 330000 > a.txt; echo small > z.txt");
  const { page, button } = await openBoard(repo, "review");
  await lists(page.locator(".hunk .added"), ["small"]);
  await page.locator("summary", { hasText: "a.txt" }).click();
  await shows(page.locator(".panel .output"), /\+1\n\+2\n/);
  await button("Next").click();
  await shows(page.locator(".panel .output"), /\+40000\n/);
});

test("a run that only watches is listed, and Pause and Stop reach only the run that is shown", async () => {
  const { repo } = withAgent(WRITE);
  const [first, second] = ["a", "b"].map((label) => repo.json("run", "--detach", "--watch", "--label", label).run);
  const states = () => Object.fromEntries(repo.json("status").runs.map(({ id, state }) => [id, state]));
  const { page, button } = await openBoard(repo, `run?run=${first}`);
  await shows(page.getByRole("heading"), "No attempt yet");
  await button("Pause").click();
  await button("Resume").waitFor();
  expect(states()).toEqual({ [first]: "paused", [second]: "running" });
  await button("Stop").click();
  await shows(page.locator(".toolbar .chip"), "Ended");
  expect(states()).toEqual({ [second]: "running" });
});

test("a killed run stays killed, and the landing goes to the run that made it", async () => {
  const check = gate();
  const { repo, out } = withAgent(WRITE, { verify: `if [ -f one.txt ] && [ ! -f "$OUT/go" ]; then ${check.wait}; fi` });
  writeTasks(repo, { one: {} });
  const run = repo.start("run");
  await check.reached();
  const [{ id: killed }] = repo.json("status").runs;
  run.child.kill("SIGKILL");
  await run.ended;
  out.write("go", "");
  expect(runJson(repo).status).toBe(0);

  const { page, visit } = await openBoard(repo, "run");
  await shows(page.locator(".toolbar"), /Ended.*Landed1/);
  await shows(page.locator(".list"), "begun by a run that was killed");
  await visit(`run?run=${killed}`);
  await shows(page.locator(".toolbar"), /KilledTimeat least .*Landed0/);
  await shows(page.locator(".list"), "landed after the kill");
});

test("the inbox links to each open pull request, and its task is not offered for review", async () => {
  const { repo, workspace, add } = await openIn();
  const id = add("Add search");
  const tracker = new NativeTracker(workspace);
  await tracker.setTaskStatus(id, "review");
  await tracker.setTaskData(id, { base: "main" });
  const url = "https://github.example/acme/app/pull/7";
  savePullRequest(workspace.db, {
    number: 7,
    url,
    title: "Add search",
    tasks: [id],
    source: "native",
    standing: "failing",
  });

  const { page } = await openBoard(repo, "inbox");

  const listed = page.getByRole("region", { name: "Open pull requests" });
  await shows(listed, /#7.*Add search.*Fails its checks/s);
  expect(await listed.getByRole("link").getAttribute("href")).toBe(url);
  await shows(page.getByRole("region", { name: "Needs you" }), "Nothing does.");
});

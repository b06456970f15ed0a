import { expect, test } from "vitest";
import {
  attemptBranches,
  gate,
  landedIds,
  outcomes,
  runJson,
  runProject,
  statuses,
  WRITE,
  writeTasks,
} from "../support/run.ts";
import { scriptedAgent } from "../support/scripted-agent.ts";
import { lists, openBoard, shows } from "./page.ts";

test("a run is watched as it goes: its workers, a transcript, the check and the diff", async () => {
  const { repo } = runProject();
  writeTasks(repo, { first: {}, second: {}, third: { dependsOn: ["first", "second"] } });
  const { page, button, card, visit } = await openBoard(repo, "run");
  await shows(page.getByRole("heading"), "No agent has run yet");

  const [early, late] = [gate(), gate()];
  const first = `echo Reading; ${early.wait}; printf '\\033[1mWriting\\033[0m\\n'; ${late.wait}`;
  const agent = `if [ $COPPICE_TASK_ID = first ]; then ${first}; fi; ${WRITE}`;
  const run = repo.start("run", "-j", "2", "--exec", agent, "--verify", "echo 7 tests passed");
  const goOn = await early.reached();
  const attempts = page.getByRole("navigation", { name: "Attempts" }).getByRole("link");
  await attempts.filter({ hasText: "first" }).click();
  await shows(page.locator(".transcript"), "Reading");
  await lists(page.locator(".lane > [title]"), ["worker-1", "worker-2"]);
  await goOn();
  const finish = await late.reached();
  await lists(page.locator(".transcript .output"), ["Reading\nWriting"]);

  await button("Pause").click();
  await shows(page.locator(".toolbar"), "Paused");
  await finish();
  await shows(page.locator(".pane-head"), "Landed");
  await button("Check").click();
  await shows(page.locator(".pane-body .output"), "7 tests passed");
  await button("Diff").click();
  await lists(page.locator(".hunk .added"), ["first"]);
  expect(statuses(repo).third).toBe("open");

  await button("Resume").click();
  expect((await run.ended).status).toBe(0);
  await shows(page.locator(".toolbar"), /Ended.*Landed3/);
  await visit("board");
  await card("third", "Done").waitFor();
});

test("an agent's steps, tokens and cost show, and so does a run that was killed", async () => {
  const steps = [
    { run: "echo listed" },
    { spend: { inputTokens: 1200, outputTokens: 30, costUsd: 0.25 } },
    { write: "a.txt" },
  ];
  const turns = [{ when: "endless", steps: [{ say: "Still **here**" }, { hang: "until cancelled" }] }, { steps }];
  const { repo } = runProject({ agents: { scripted: scriptedAgent({ turns }) } });
  writeTasks(repo, { one: {}, two: { title: "An endless job", dependsOn: ["one"] } });
  const run = repo.start("run", "--agent", "scripted");
  const { page } = await openBoard(repo, "run");
  const attempts = page.getByRole("navigation", { name: "Attempts" }).getByRole("link");
  await attempts.filter({ hasText: "Landed" }).click();
  await shows(page.locator(".figures"), /1.2K in, 30 out.*\$0.25/);
  await page.locator("summary", { hasText: "echo listed" }).click();
  await shows(page.locator(".step .output"), "listed");

  await attempts.filter({ hasText: "endless" }).click();
  await lists(page.locator(".transcript strong"), ["here"]);
  run.child.kill("SIGKILL");
  await shows(page.locator(".toolbar"), "Killed");
  await shows(page.locator(".pane-head"), "Cut short");
});

test("work is rejected with feedback that its next attempt hears, and then accepted and landed", async () => {
  const { repo, out } = runProject({ verify: "test -f one.txt" });
  writeTasks(repo, { one: {} });
  const run = () =>
    runJson(repo, "--review=human", "--exec", 'cat > "$OUT/prompt"; echo "try $COPPICE_ATTEMPT" > one.txt');
  const { page, button, dialog } = await openBoard(repo, "review");
  await shows(page.getByRole("heading"), "Nothing to review");
  run();
  await lists(page.locator(".hunk .added"), ["try 1"]);
  await button("Reject").click();
  await dialog.getByLabel("Feedback").fill("Try it once more");
  await dialog.getByRole("button", { name: "Reject" }).click();
  await shows(page.getByRole("heading"), "Nothing to review");

  run();
  expect(out.read("prompt")).toContain("Try it once more");
  await lists(page.locator(".hunk .added"), ["try 2"]);
  expect(landedIds(repo)).toEqual([]);
  await button("Accept").click();
  await shows(page.locator(".toast"), "Landed “one” on main");
  expect(repo.git("show", "main:one.txt")).toBe("try 2");
  expect(outcomes(repo, "one")).toEqual(["rejected", "landed"]);
  const verdicts = repo.json("show", "one").history.filter(({ from }) => from === "review");
  expect(verdicts).toMatchObject([{ actor: "tester" }, { actor: "tester" }]);
});

test("a verdict is on the diff that was shown, and is refused if the branch has since moved", async () => {
  const { repo } = runProject();
  writeTasks(repo, { one: {} });
  runJson(repo, "--review=human", "--exec", WRITE);
  const { page, button, dialog } = await openBoard(repo, "review");
  await lists(page.locator(".hunk .added"), ["one"]);
  await page.route("**/api/attempt?*", (route) => route.abort());
  repo.git("switch", attemptBranches(repo)[0]);
  repo.write("one.txt", "amended\n");
  repo.git("commit", "-m", "Amend", "one.txt");
  repo.git("switch", "main");

  await button("Accept").click();
  await shows(dialog.getByRole("alert"), "The work on one is now");
  await button("OK").click();
  await button("Reject").click();
  await dialog.getByLabel("Feedback").fill("Not this");
  await dialog.getByRole("button", { name: "Reject" }).click();
  await shows(dialog.getByRole("alert"), "The work on one is now");
  expect(statuses(repo)).toEqual({ one: "review" });

  await page.unrouteAll();
  await page.reload();
  await lists(page.locator(".hunk .added"), ["amended"]);
  await button("Accept").click();
  await shows(page.locator(".toast"), "Landed “one” on main");
  expect(repo.git("show", "main:one.txt")).toBe("amended");
});

test("work that fails its check on Accept does not land, and the page says why", async () => {
  const { repo } = runProject({ verify: "if [ -f one.txt ]; then echo one is wrong; exit 1; fi" });
  writeTasks(repo, { one: {} });
  runJson(repo, "--review=human", "--exec", WRITE);
  const { page, visit, card, column, button, dialog } = await openBoard(repo);
  await card("one", "In review").dragTo(column("Done"));
  await lists(page.locator(".hunk .added"), ["one"]);
  await button("Accept").click();
  await shows(dialog.getByRole("alert"), /did not land[\s\S]*one is wrong/);
  await button("OK").click();
  await visit("board");
  await card("one", "Ready").waitFor();
  expect(landedIds(repo)).toEqual([]);
});

test("a diff names every kind of change, folds only what is long, and spells out what would mislead", async () => {
  const { repo } = runProject({}, { "old.txt": "Kept\n", "gone.txt": "Gone\n", "run.sh": "true\n" });
  writeTasks(repo, { one: {} });
  const files = "seq 2000 > a.lock; mv old.txt 'café menu.txt'; rm gone.txt; chmod +x run.sh; printf '\\0' > x.bin";
  runJson(repo, "--review=human", "--exec", `${files}; printf '// Safe\\rrun();\\r\\n' > y.js`);
  const { page } = await openBoard(repo, "review");
  await page.locator(".hunk").first().waitFor();
  expect(await page.locator(".panel > summary").allTextContents()).toEqual([
    "a.locknew+2000 −0",
    "café menu.txtwas old.txt+0 −0",
    "gone.txtdeleted+0 −1",
    "run.shmode 100755+0 −0",
    "x.binnew, binary+0 −0",
    "y.jsnew+1 −0",
  ]);
  expect(await page.locator(".hunk .added").allTextContents()).toEqual(["// Safe<U+000D>run();\r"]);
});

test("a double click on Accept does not accept the next submission too", async () => {
  const { repo } = runProject();
  writeTasks(repo, { one: {}, two: {} });
  for (const id of ["one", "two"]) repo.json("claim", id);
  repo.json("submit", "one", "two", "-m", "Ready to read");
  const { page, button, dialog } = await openBoard(repo, "review");
  await shows(page.locator(".pane-body"), "Ready to read");
  await button("Accept").click();
  await shows(page.locator(".pane-head"), /^two/);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button("Reject").click();
  await dialog.waitFor();
  expect(statuses(repo)).toEqual({ one: "done", two: "review" });
});

test("background sessions show under their parents, with their transcripts, as they begin and end", async () => {
  const turns = [
    { when: "Hang", steps: [{ say: "Still looking" }, { hang: "until cancelled" }] },
    { steps: [{ say: "Found it" }] },
  ];
  const { repo } = runProject({ agent: "helper", agents: { helper: scriptedAgent({ turns }) } });
  const { page, button } = await openBoard(repo, "run");
  await button("Sessions").click();
  await shows(page.getByRole("heading"), "No background sessions");
  const { id } = repo.json("bg", "start", "Look", "-d", "Find the bug");
  await shows(page.locator(".pane"), /Finished.*Found it/);

  const fork = repo.json("bg", "start", "Hang", "-d", "Try a fix", "--parent", id);
  try {
    await page.getByRole("link", { name: /Try a fix.*Running.*Fork/ }).click();
    await shows(page.locator(".pane-body"), /Forked from Find the bug, with 2 messages.*Still looking/);
    await button("Sessions 1").waitFor();
  } finally {
    repo.json("bg", "cancel", fork.id);
  }
  await shows(page.locator(".pane-head"), "Cancelled");
});

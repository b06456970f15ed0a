import { expect, test } from "vitest";
import { runJson, runProject } from "../support/run.ts";
import { scriptedAgent } from "../support/scripted-agent.ts";
import { lists, openBoard, shows } from "./page.ts";

const HTML = '<img src="/planted" onerror="ran=1"><script>ran=1</script>';

const MARKDOWN = `${HTML}

[plain](javascript:ran=1) [spaced](<java\tscript:ran=1>) [coded](&#106;avascript:ran=1) [data](data:text/html,x) [named][it]
<javascript:ran=1> ![picture](/planted) <a href="javascript:ran=1">raw</a> [web](https://example.com/)

[it]: JaVaScRiPt:ran=1

\`\`\`html
${HTML}
\`\`\``;

// The policy is switched off, so that this shows the page to be safe without it.
test("script in a title, a label, a description, a link, a note, a transcript, a diff or a check stays text", async () => {
  const steps = [{ say: MARKDOWN }, { run: `echo '${HTML}'` }, { write: "page.html", text: `${HTML}\n` }];
  const { repo } = runProject({ agents: { scripted: scriptedAgent(steps) }, verify: `echo '${HTML}'` });
  const id = repo.add(HTML, "-d", MARKDOWN, "--label", "<script>ran=1</script>");
  repo.json("note", id, MARKDOWN, "--as", HTML);
  runJson(repo, "--agent", "scripted", "--review=human");

  const { page, visit, button } = await openBoard(repo, "board", { bypassCSP: true });
  async function expectText(selector) {
    await shows(page.locator(selector), HTML);
    expect(await page.locator("body script, main img, .drawer img, [onerror]").count()).toBe(0);
    const links = await page.locator("a[href]").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
    expect(links.filter((link) => !link.startsWith("#/") && link !== "https://example.com/")).toEqual([]);
    expect(await page.evaluate("window.ran")).toBeUndefined();
  }

  await expectText(".card-title");
  await visit("plan?as=graph");
  await expectText(".node-title");
  await visit(`plan?task=${id}`);
  await expectText(".note .prose");
  await page.getByText("plain", { exact: true }).first().click();
  await expectText(".task-main > .prose");
  expect(await page.getByRole("link", { name: "web" }).first().getAttribute("rel")).toBe("noreferrer");
  await visit("review");
  await expectText(".hunk .added");
  await button("Accept").click();
  await expectText(".toast");
  await visit("run");
  await page.locator("summary", { hasText: "echo" }).click();
  await expectText(".transcript > .prose");
  await expectText(".step .output");
  await button("Check").click();
  await expectText(".pane-body > .output");
});

test("Markdown is rendered, and text that is nested without end is shown as it was written", async () => {
  const { repo } = runProject();
  const { visit, drawer } = await openBoard(repo);
  const prose = drawer.locator(".prose");
  const tidy = "3. A &amp; `b`\n\n- [x] ~~c~~ README.md\n\n| d |\n| -: |\n| https://example.com/ |";
  await visit(`board?task=${repo.add("Tidy", "-d", tidy)}`);
  await lists(prose.locator('ol[start="3"], li:has([aria-label="Done"]) s, td[style*="right"] a'), [
    "A & b",
    "c",
    "https://example.com/",
  ]);
  expect(await prose.getByRole("link").count()).toBe(1);

  for (const [start, end] of [
    ["> ", ""],
    ["- ", ""],
    ["*a ", " a*"],
    ["[", "](b)"],
  ]) {
    await visit(`board?task=${repo.add("Deep", "-d", `${start.repeat(9000)}Core${end.repeat(9000)}`)}`);
    await shows(prose, `${start.repeat(3)}`);
    await shows(prose, "Core");
  }
});

test("the page's policy stops HTML from being written into it at all", async () => {
  const { page } = await openBoard(runProject().repo);
  page.removeAllListeners("console");
  await expect(page.evaluate("document.body.innerHTML = '<b>x</b>'")).rejects.toThrow("TrustedHTML");
});

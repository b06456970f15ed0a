import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { startBoard } from "../support/board.ts";
import { launchChromium } from "./chromium.ts";

export const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** The project's board in a tab of its own. An uncaught error or a breach of the page's policy fails the test. */
export async function openBoard(repo, view = "board", options = {}) {
  const server = await startBoard(repo);
  const context = await browser.newContext({ viewport: { width: 1500, height: 900 }, ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "console",
    (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  const visit = (place) => page.goto(`${server.url}#/${place}`);
  await visit(view);

  const column = (name) => page.getByRole("region", { name, exact: true });
  return {
    page,
    server,
    visit,
    column,
    card: (title, standing?) =>
      (standing ? column(standing) : page).locator(".card", { has: page.getByText(title, { exact: true }) }),
    button: (name) => page.getByRole("button", { name, exact: true }),
    drawer: page.getByRole("dialog", { name: "Task", exact: true }),
    dialog: page.locator("dialog"),
    press: async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    },
  };
}

/** Waits until what the locator finds has this text in it. */
export function shows(locator, text) {
  return locator.filter({ hasText: text }).first().waitFor();
}

/** Waits until the locator finds exactly these texts. */
export function lists(locator, texts) {
  return expect.poll(() => locator.allInnerTexts(), { timeout: 30_000 }).toEqual(texts);
}

export function hasFocus(locator) {
  return locator.and(locator.page().locator(":focus")).waitFor();
}

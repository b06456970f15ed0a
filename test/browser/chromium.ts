import { type Browser, chromium } from "playwright-core";
import { findChromium } from "../support/programs.ts";

/** The machine's own Chromium. It can look up no name, so it reaches nothing but the board. */
export function launchChromium(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("This needs Chromium or Chrome. On Debian: apt-get install chromium");
  const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  return chromium.launch({ executablePath, args });
}

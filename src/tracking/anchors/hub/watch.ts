import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type BackendType, subscribe } from "@parcel/watcher";
import { CoppiceError, messageOf } from "../../../model/errors.ts";
import { git, splitNul } from "../../../platform/git/git.ts";

/** An editor saves in several steps, and a checkout in thousands. */
const SETTLE_MS = 50;
/** Left to choose, the watcher would start a Watchman daemon if one is installed. */
const BACKENDS: Partial<Record<NodeJS.Platform, BackendType>> = { linux: "inotify", win32: "windows" };

/** Calls `look` once, and again after files change, never twice at once, until `signal` aborts. */
export async function watchFiles(root: string, signal: AbortSignal, look: () => Promise<void>): Promise<void> {
  const ignored = await git(root, ["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"]);
  const folders = splitNul(ignored).filter((path) => path.endsWith("/"));
  const options = { ignore: [".git", ...folders].map((path) => join(root, path)), backend: BACKENDS[process.platform] };

  const changes = new EventEmitter();
  let pending = true;
  // An error means that events were dropped, which calls for a look as much as an event does.
  const wake = () => {
    pending = true;
    changes.emit("wake");
  };
  const subscription = await subscribe(root, wake, options).catch((cause) => {
    const message = `Cannot watch ${root} (${messageOf(cause)}). Run "coppice hub index" when you need it instead.`;
    throw new CoppiceError("unavailable", message, { cause });
  });
  signal.addEventListener("abort", wake);
  try {
    while (!signal.aborted) {
      pending = false;
      await look();
      if (!pending) await once(changes, "wake");
      await delay(SETTLE_MS);
    }
  } finally {
    signal.removeEventListener("abort", wake);
    await subscription.unsubscribe();
  }
}

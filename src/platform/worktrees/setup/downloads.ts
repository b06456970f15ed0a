import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { randomId } from "../../../model/ids.ts";
import { lentLogins } from "../../process/withheld.ts";
import type { Place } from "../../sandbox/place.ts";
import { removeFolder } from "../../store/remove-folder.ts";
import { copyFiles } from "../supplied.ts";
import type { Worktrees } from "../worktrees.ts";
import { type SetupStep, stepName } from "./step.ts";

type Caches = Pick<Place, "cache" | "ownCache">;

/**
 * Fetches packages that need the user's logins into the sandbox's cache, where an install with none finds them.
 * It goes by the manifests in the user's checkout, since an agent's could make a package manager run anything.
 */
export class Downloads {
  readonly #pool: Worktrees;
  readonly #tried = new Map<string, Promise<boolean>>();

  constructor(pool: Worktrees) {
    this.#pool = pool;
  }

  /** Once for each step and cache. True if the cache now has its packages. */
  async fetchFor(step: SetupStep, caches: Caches, signal: AbortSignal): Promise<boolean> {
    if (!step.download || !this.#pool.sandbox.isOn) return false;
    const key = `${step.download.fillsOwnCache ? caches.ownCache : caches.cache} ${stepName(step)}`;
    if (!this.#tried.has(key)) this.#tried.set(key, this.#fetch(step.folder, step.download, caches, signal));
    return (await this.#tried.get(key)) === true;
  }

  async #fetch(
    inner: string,
    { command, files }: NonNullable<SetupStep["download"]>,
    caches: Caches,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { sandbox, options } = this.#pool;
    const folder = join(this.#pool.folder, randomId("download"));
    const cwd = join(folder, inner);
    mkdirSync(cwd, { recursive: true });
    try {
      copyFiles(options.root, folder, [...new Set(files)]);
      const place = { folder, writable: [folder], readable: [], readOnly: [], ...caches };
      const { status } = await options.supervisor.runShell({
        command: typeof command === "string" ? command : command(),
        ...{ cwd, signal, totalMs: options.settings.verifyTimeout },
        env: sandbox.environment(lentLogins()),
        enclose: sandbox.enclose(place, { withLogins: true }),
      });
      return status === 0;
    } finally {
      await removeFolder(folder);
    }
  }
}

import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Repository } from "../git/repository.ts";
import { listCheckouts } from "../git/user-checkouts.ts";
import type { Enclose } from "../process/enclosure.ts";
import { agentEnvironment } from "../process/environment.ts";
import type { Supervisor } from "../process/supervisor.ts";
import { cacheFolder, SETTINGS_FILE } from "../project/paths.ts";
import type { Settings } from "../project/settings.ts";
import type { Place } from "./place.ts";
import type { Surroundings } from "./surroundings.ts";
import { expandPath, usersPath } from "./user-home.ts";

export interface SandboxOptions {
  /** The user's checkout. */
  root: string;
  repository: Repository;
  settings: Pick<Settings, "sandbox" | "passEnv" | "worktrees">;
  supervisor: Supervisor;
  warn(message: string): void;
}

const MOST_WARNINGS = 10;

/** Confines the agents and commands that one supervisor starts, unless the settings turn that off. */
export class Sandbox {
  readonly supervisor: Supervisor;
  readonly #options: SandboxOptions;
  readonly #advised = new Set<string>();
  #surroundings: Promise<Surroundings> | undefined;
  #programs = 0;

  constructor(options: SandboxOptions) {
    this.supervisor = options.supervisor;
    this.#options = options;
  }

  get isOn(): boolean {
    return this.#options.settings.sandbox !== null;
  }

  /** The user's environment with these added. `enclose` then takes out more. */
  environment(extra: Record<string, string>): Record<string, string> {
    return agentEnvironment(extra, this.#options.settings.passEnv);
  }

  /** Undefined when it is off. `withLogins` is for a download, which needs those and runs none of the project's code. */
  enclose(place: Place, { withLogins = false } = {}): Enclose | undefined {
    const { root, repository, settings, supervisor } = this.#options;
    const { sandbox, passEnv } = settings;
    if (!sandbox) return undefined;
    const settingsFile = root === repository.checkout ? SETTINGS_FILE : join(root, SETTINGS_FILE);
    return async (launch) => {
      const { confine, confineWithLogins } = await import("./confine.ts");
      this.#surroundings ??= this.#lookAround(sandbox);
      const enclosure = await (withLogins ? confineWithLogins : confine)(launch, {
        ...{ settings: { sandbox, passEnv }, settingsFile, place, stateDir: supervisor.stateDir },
        surroundings: await this.#surroundings,
        scratch: join(supervisor.temporary, `${++this.#programs}`),
        ...this.#foldersFor(place),
      });
      return place.agent ? { ...enclosure, explain: (output) => this.#advise(enclosure.explain(output)) } : enclosure;
    };
  }

  async #lookAround(allowances: NonNullable<Settings["sandbox"]>): Promise<Surroundings> {
    const { root, repository, settings, supervisor } = this.#options;
    const others = (await listCheckouts(repository, [root])).flatMap(({ path }) => path ?? []);
    const worktrees = settings.worktrees === undefined ? [] : [expandPath(settings.worktrees, root)];
    const ours = [repository.commonDir, supervisor.stateDir, supervisor.temporary, ...worktrees];
    const { lookAround } = await import("./surroundings.ts");
    supervisor.hold({ release: (await import("./runtime.ts")).holdProxy() });
    return lookAround([root, ...others], ours, allowances);
  }

  /** Each project has its own, since whoever can write a cache decides what is installed from it. */
  #foldersFor({ cache: kind, agent }: Place): { cache: string; conversations: string } {
    const { caches, conversations } = sandboxFoldersOf(this.#options.root, this.#options.repository);
    for (const folder of [join(caches, kind), ...(agent ? [conversations] : [])])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    return { cache: join(caches, kind), conversations };
  }

  /** The person hears of each cause once, whether or not the agent finds a way around it. */
  #advise(sentences: string[]): string[] {
    for (const sentence of sentences) {
      if (!this.#advised.has(sentence) && this.#advised.size < MOST_WARNINGS) this.#options.warn(sentence);
      this.#advised.add(sentence);
    }
    return sentences;
  }
}

/** Where the sandbox keeps a project's package caches, and its agents' conversations. The store is no place that they may write. */
export function sandboxFoldersOf(root: string, { commonDir }: Repository): { caches: string; conversations: string } {
  const name = `${basename(root).replace(/\W+/g, "-")}-${createHash("sha256").update(commonDir).digest("hex").slice(0, 8)}`;
  return {
    caches: join(cacheFolder("coppice-sandbox"), name),
    conversations: join(usersPath(".local/state/coppice"), name),
  };
}

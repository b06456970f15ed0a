import { readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";

const LOOK_MS = 500;
const MOST_BYTES = 256 * 1024;
const RENEWED = /(token|\/access|\/refresh|expir\w*|last_refresh|scopes?(\/\d+)?|subscriptionType|rateLimitTier)$/i;

/**
 * Keeps an agent's copy of its login in step with the user's. Renewing a login often voids the old one, so a renewal on
 * either side must reach the other, and every agent that is at work.
 */
export class SharedLogin {
  readonly #users: string;
  readonly #copy: string;
  readonly #inHome: string;
  readonly #timer: NodeJS.Timeout;
  /** An agent that replaced its link keeps an old login there, which must not undo a newer one. */
  readonly #seen = new Set<string>();
  #known: string;

  /** The agent can write `copy` but not replace it. `inHome` is its link to that, which it can. */
  constructor(users: string, copy: string, inHome: string) {
    this.#users = realpathSync(users);
    this.#copy = copy;
    this.#inHome = inHome;
    this.#known = readFileSync(users, "utf8");
    this.#seen.add(this.#known);
    writeFileSync(copy, this.#known, { mode: 0o600 });
    this.#timer = setInterval(() => this.#exchange(), LOOK_MS).unref();
  }

  close(): void {
    clearInterval(this.#timer);
    this.#exchange();
  }

  #exchange(): void {
    try {
      const [users, agents] = [readSmall(this.#users), readSmall(this.#inHome)];
      if (users !== this.#known && isRenewal(this.#known, users)) {
        writeFileSync(this.#copy, users);
        this.#known = users;
      } else if (users === this.#known && agents !== users && isRenewal(users, agents) && !this.#seen.has(agents)) {
        writeFileSync(this.#users, agents);
        this.#known = agents;
      }
      this.#seen.add(this.#known);
    } catch {
      // One of them is being written, or the user has logged out.
    }
  }
}

/** A renewal changes tokens and times. Anything more could be a setting, such as a server that the user's agent would then obey. */
export function isRenewal(before: string, after: string): boolean {
  const outline = (text: string) => {
    const entries: string[] = [];
    const visit = (value: unknown, path: string): void => {
      if (value !== null && typeof value === "object")
        for (const [key, inner] of Object.entries(value)) visit(inner, `${path}/${key}`);
      else if (!RENEWED.test(path)) entries.push(`${path}=${JSON.stringify(value)}`);
      else if (value && /token$|\/(access|refresh)$/i.test(path)) entries.push(path);
    };
    visit(JSON.parse(text), "");
    return entries.sort().join("\n");
  };
  return outline(before) === outline(after);
}

function readSmall(path: string): string {
  const stats = statSync(path);
  return stats.isFile() && stats.size <= MOST_BYTES ? readFileSync(path, "utf8") : "";
}

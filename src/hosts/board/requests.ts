import { messageOf } from "../../model/errors.ts";

const MOST_KEPT = 200;

/** A change that the page asked for, and that is under way, or was refused when the page was no longer listening. */
export interface Errand {
  key: string;
  route: string;
  refusal?: string;
}

interface Entry extends Errand {
  result: Promise<unknown>;
  stopping: AbortController;
  isOver: boolean;
}

/** The latest changes that were asked for, by a key of the page's making. A reply can be lost, and a page reloaded. */
export class Requests {
  readonly #entries = new Map<string, Entry>();
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** Asked again with the same key, it gives the first result and does nothing more. `gone` aborts if nobody waits for it. */
  once({ key, route }: Errand, gone: AbortSignal, work: (stop: AbortSignal) => Promise<unknown>): Promise<unknown> {
    const earlier = this.#entries.get(key);
    if (earlier && earlier.refusal === undefined) return earlier.result;
    const stopping = new AbortController();
    const entry: Entry = { key, route, stopping, isOver: false, result: work(stopping.signal) };
    this.#entries.set(key, entry);
    for (const old of [...this.#entries.values()].slice(0, -MOST_KEPT)) if (old.isOver) this.#entries.delete(old.key);
    this.#onChange();
    return entry.result
      .catch((error) => {
        if (gone.aborted && !stopping.signal.aborted) entry.refusal = messageOf(error);
        else this.#entries.delete(key);
        throw error;
      })
      .finally(() => {
        entry.isOver = true;
        this.#onChange();
      });
  }

  errands(): Errand[] {
    return [...this.#entries.values()]
      .filter(({ isOver, refusal }) => !isOver || refusal !== undefined)
      .map(({ key, route, refusal }) => ({ key, route, refusal }));
  }

  /** Stops it, or forgets its refusal. */
  drop(key: string): void {
    const entry = this.#entries.get(key);
    entry?.stopping.abort();
    if (entry?.refusal !== undefined) this.#entries.delete(key);
    this.#onChange();
  }
}

import { CoppiceError, messageOf } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";

/** One thing that an import guessed or left out, and everywhere that it did so. */
export interface Remark {
  message: string;
  items: string[];
}

export class Remarks {
  readonly #items = new Map<string, Set<string>>();

  add(message: string, item: string): void {
    this.#items.set(message, (this.#items.get(message) ?? new Set<string>()).add(item));
  }

  list(): Remark[] {
    return Array.from(this.#items, ([message, items]) => ({ message, items: [...items] }));
  }
}

export function refusal(where: string, fault: string): CoppiceError {
  return new CoppiceError("invalid_input", `${where}: ${fault}`);
}

export function tooDeep(where: string): CoppiceError {
  return new CoppiceError("limit_exceeded", `${where}: tasks nest at most ${LIMITS.nestingLevels} levels deep.`);
}

/** Puts the file and line in front of whatever `work` refuses. */
export function at<T>(where: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (!(cause instanceof CoppiceError) || cause.message.startsWith(where)) throw cause;
    throw new CoppiceError(cause.code, `${where}: ${messageOf(cause)}`, { cause });
  }
}

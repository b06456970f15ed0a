import { oneLine } from "./text.ts";

declare const MAY_TRAVEL: unique symbol;

/**
 * Text that may leave this machine, in a task's history, a ticket or a comment. A plain string may hold what an agent,
 * a hook or a check printed, so it is kept with the attempt and shown only here. The functions below are the only ways
 * from one to the other.
 */
export type Shareable = string & { readonly [MAY_TRAVEL]: true };

/** Coppice's own words. As a template's tag, it takes only what is written in the source or is shareable already. */
export function ownWords(literals: TemplateStringsArray, ...values: (Shareable | number)[]): Shareable {
  return String.raw({ raw: literals }, ...values) as Shareable;
}

/** The name of a task, branch, commit, file or agent. */
export function named(name: string): Shareable {
  return oneLine(name) as Shareable;
}

/** What a person or an agent gave Coppice to pass on, such as a resolution. Never an agent's last words. */
export function saidOnPurpose(text: string): Shareable {
  return text as Shareable;
}

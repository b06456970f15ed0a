import { createHash } from "node:crypto";
import type { Discussion, Issue } from "./service.ts";

const ALLOWANCE = /^\*\*Coppice\*\* may run this issue as it reads now\. Its text is `([\da-f]{32})`\.$/;

/**
 * Names an issue's title and description. Their author could prepare two texts to share a short name, so it is long.
 * Ticking a box asks for nothing new.
 */
export function digestOf({ key, task, description }: Issue & Discussion): string {
  const text = JSON.stringify([key, task.title, description.replace(/^(\s*[-*] )\[x\]/gim, "$1[ ]")]);
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

/** It is a comment, so that it holds for every clone, and so that the service says who gave it. */
export function formatAllowance(digest: string): string {
  return `**Coppice** may run this issue as it reads now. Its text is \`${digest}\`.`;
}

/** The digest that a comment allows, if that is all it says. */
export function parseAllowance(text: string): string | undefined {
  return ALLOWANCE.exec(text.trim())?.[1];
}

/** The issue, with no outsiders if someone with write access has allowed its present text. */
export function withAllowance<Detail extends Issue & Discussion>(issue: Detail): Detail {
  if (issue.outsiders.length === 0) return issue;
  const digest = digestOf(issue);
  const isAllowed = issue.comments.some(({ text, isByWriter }) => isByWriter && parseAllowance(text) === digest);
  return isAllowed ? { ...issue, outsiders: [] } : issue;
}

import { fenced } from "../../../model/text.ts";

const LAYOUT = /^\*\*A question\*\* from Coppice[^\n]*\n+(`{3,})\w*\n([\s\S]*)\n\1\s*$/;

/** It is a comment of its own, so that people are notified. In a code block its words cannot mention or link anything. */
export function formatQuestion(question: string): string {
  return `**A question** from Coppice. Reply in a new comment, and the work goes on.\n\n${fenced(question)}`;
}

/** Undefined for any other comment. */
export function parseQuestion(text: string): string | undefined {
  return LAYOUT.exec(text.replaceAll("\r\n", "\n"))?.[2];
}

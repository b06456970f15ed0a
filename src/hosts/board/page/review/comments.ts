import { effect, signal } from "@preact/signals";

/** A line of a diff. `isOld` is true of one that was removed, whose number is from before the change. */
export interface Place {
  path: string;
  line: number;
  isOld: boolean;
  code: string;
}

export interface Comment extends Place {
  /** The attempt whose work it is on. */
  attempt: string;
  text: string;
}

const QUOTED_CHARACTERS = 200;

/** Those that have not been sent. They outlive a reload. */
const comments = signal<Comment[]>(JSON.parse(sessionStorage.getItem("comments") ?? "[]"));
effect(() => sessionStorage.setItem("comments", JSON.stringify(comments.value)));

export function commentAt(attempt: string, place: Place): Comment | undefined {
  return comments.value.find((each) => isAt(each, attempt, place));
}

/** With no text it is removed. */
export function setComment(attempt: string, place: Place, text: string | undefined): void {
  const others = comments.value.filter((each) => !isAt(each, attempt, place));
  comments.value = text === undefined ? others : [...others, { ...place, attempt, text }];
}

/** In the order of the files and their lines. */
export function commentsOn(attempt: string | undefined): Comment[] {
  return comments.value
    .filter((each) => each.attempt === attempt && each.text.trim() !== "")
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
}

export function forgetComments(attempt: string | undefined): void {
  comments.value = comments.value.filter((each) => each.attempt !== attempt);
}

export function placeName({ path, line, isOld }: Place): string {
  return `${path}:${line}${isOld ? " (removed)" : ""}`;
}

/** As the agent reads it. The line is quoted, since its number may have changed by then. */
export function describeComment(comment: Comment): string {
  return `${placeName(comment)}\n> ${comment.code.trim().slice(0, QUOTED_CHARACTERS)}\n${comment.text.trim()}`;
}

function isAt(comment: Comment, attempt: string, { path, line, isOld }: Place): boolean {
  return comment.attempt === attempt && comment.path === path && comment.line === line && comment.isOld === isOld;
}

import { parseQuestion } from "../hosted/question.ts";
import { parseReport } from "../hosted/report.ts";
import type { Comment } from "../hosted/service.ts";
import type { Actor, Authored, GitHubCommentNode, GitHubIssueNode, GitHubRepositoryNode } from "./queries.ts";
import { isPerson, type Writers } from "./writers.ts";

/** Who wrote an issue or a comment, who last edited it, and who last gave it a title. Null is a deleted account. */
export function contributorsTo(node: Authored & Partial<Pick<GitHubIssueNode, "renames">>): (Actor | null)[] {
  const renamers = node.renames?.nodes.map((event) => event?.actor ?? null) ?? [];
  return [node.author, ...(node.lastEditedAt === null ? [] : [node.editor]), ...renamers];
}

/** The token's own person needs no guarding against their own words. */
export function outsidersOf(node: GitHubIssueNode, writers: Writers): string[] {
  const outsiders = contributorsTo(node).filter(
    (actor) => !(isPerson(actor) && isViewer(actor, node)) && !writers.has(node.repository, actor, node),
  );
  return [...new Set(outsiders.map(nameOf))];
}

/** Anyone can comment on a public issue. A bot's token is shared with other workflows, so only its reports are ours. */
export function heededComment(node: GitHubCommentNode, repository: GitHubRepositoryNode, writers: Writers): Comment[] {
  const { id: key, body: text, author, createdAt: at, isMinimized, viewerDidAuthor, viewerCanUpdate } = node;
  const contributors = contributorsTo(node);
  const isWriter = (actor: Actor | null) => writers.has(repository, actor, node);
  const isOwn = (actor: Actor | null) =>
    isViewer(actor, node) && (isPerson(actor) || (parseReport(text) ?? parseQuestion(text)) !== undefined);
  if (!contributors.every((actor) => isOwn(actor) || isWriter(actor)) || (isMinimized && !viewerDidAuthor)) return [];
  const isByWriter = !isMinimized && contributors.every(isWriter);
  return [{ key, text, at, author: author?.login ?? "", editable: viewerDidAuthor || viewerCanUpdate, isByWriter }];
}

export function isViewer(actor: Actor | null, { author, viewerDidAuthor }: Authored): boolean {
  return viewerDidAuthor && actor?.login === author?.login && actor?.__typename === author?.__typename;
}

function nameOf(actor: Actor | null): string {
  if (actor === null) return "a deleted account";
  return actor.__typename === "Bot" ? `the bot ${actor.login}` : actor.login;
}

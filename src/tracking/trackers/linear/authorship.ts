import { parseQuestion } from "../hosted/question.ts";
import { parseReport } from "../hosted/report.ts";
import type { Comment } from "../hosted/service.ts";
import type { LinearChangeNode, LinearCommentNode, LinearIssueNode, LinearUser } from "./queries.ts";

const INTEGRATION = "an integration";

/** Linear knows nothing of the repository, so its full members stand for those who can write to it. */
export function isMember(user: LinearUser | null): boolean {
  return user?.active === true && !user.guest && !user.app;
}

/** An integration may file a customer's words in the name of the member who connected it. */
export function outsideCreators(issue: LinearIssueNode): string[] {
  const { creator, externalUserCreator, asksExternalUserRequester, botActor, integrationSourceType } = issue;
  if (externalUserCreator ?? asksExternalUserRequester) return ["someone outside the workspace"];
  if (botActor ?? integrationSourceType) return [INTEGRATION];
  return creator ? outsidersAmong([creator]) : ["a deleted account or an integration"];
}

/** People edit a description together, so every edit of it counts. Of a title, only the last does. */
export function outsideEditors(oldestFirst: LinearChangeNode[]): string[] {
  const renaming = oldestFirst.findLast(({ toTitle }) => toTitle !== null);
  return oldestFirst.flatMap((change) => {
    const { actor, botActor, updatedDescription, descriptionUpdatedBy } = change;
    const editors = descriptionUpdatedBy ?? [];
    const hasActed = change === renaming || (updatedDescription && (editors.length === 0 || botActor));
    return outsidersAmong(hasActed ? [botActor ? null : actor, ...editors] : editors);
  });
}

/** Only its author can edit a comment. An app's token may be shared, so only its reports are ours. */
export function heededComment({ id, body, createdAt, user, externalUser, botActor }: LinearCommentNode): Comment[] {
  if (!user || externalUser) return [];
  const isByWriter = isMember(user) && !botActor;
  const isOwn = user.isMe && (!(user.app || botActor) || (parseReport(body) ?? parseQuestion(body)) !== undefined);
  const comment = { key: id, text: body, author: user.displayName, at: createdAt, editable: user.isMe, isByWriter };
  return isByWriter || isOwn ? [comment] : [];
}

/** The token's own person needs no guarding against their own words. */
function outsidersAmong(users: (LinearUser | null)[]): string[] {
  return users
    .filter((user) => !isMember(user) && !(user?.isMe && !user.app))
    .map((user) => user?.displayName ?? INTEGRATION);
}

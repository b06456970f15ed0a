import type { Label } from "../hosted/labels.ts";
import { PAGE_INFO, type Page } from "../hosted/pages.ts";
import type { State } from "./workflow.ts";

/**
 * Linear prices a query by the page sizes that it asks for, multiplied together, and refuses one over 10,000 points.
 * So the lists within a page of issues are short, and the few issues that need more are asked again.
 */
export const PAGE_SIZE = 50;
const INNER_PAGE_SIZE = 8;

/** As many as the price of a query allows. */
const HISTORY_PAGE_SIZE = 16;

export interface LinearUser {
  displayName: string;
  isMe: boolean;
  active: boolean;
  guest: boolean;
  app: boolean;
}

export interface LinearChangeNode {
  createdAt: string;
  actor: LinearUser | null;
  botActor: object | null;
  toTitle: string | null;
  updatedDescription: boolean | null;
  descriptionUpdatedBy: LinearUser[] | null;
}

export interface LinearCommentNode {
  id: string;
  body: string;
  createdAt: string;
  /** Null for an integration, or someone outside the workspace. */
  user: LinearUser | null;
  externalUser: object | null;
  botActor: object | null;
}

export interface LinearLists {
  labels: Label;
  /** Relations run from `issue` to this one, so those of the type `blocks` name its blockers. */
  inverseRelations: { type: string; issue: { id: string } };
  comments: LinearCommentNode;
  history: LinearChangeNode;
  /** The history again, for its changes of state. Those would make a page of issues too dear. */
  moves: { createdAt: string; fromState: State | null; toState: State | null };
}

export type LinearPaged<Name extends keyof LinearLists> = { id: string } & { [N in Name]: Page<LinearLists[N]> };

export interface LinearIssueNode
  extends LinearPaged<"labels" | "inverseRelations">,
    Partial<Pick<LinearPaged<"history">, "history">> {
  identifier: string;
  title: string;
  priority: number;
  createdAt: string;
  updatedAt: string;
  archivedAt: string | null;
  trashed: boolean | null;
  state: State;
  team: { id: string; key: string };
  parent: { id: string } | null;
  assignee: { displayName: string } | null;
  creator: LinearUser | null;
  externalUserCreator: object | null;
  asksExternalUserRequester: object | null;
  botActor: object | null;
  integrationSourceType: string | null;
}

export type LinearDetailNode = LinearIssueNode & LinearPaged<"comments" | "moves"> & { description: string | null };

const STATE = "id name type position";
const USER = "{ displayName isMe active guest app }";

const SELECTIONS: Record<keyof LinearLists, string> = {
  labels: "id name",
  inverseRelations: "type issue { id }",
  comments: `id body createdAt user ${USER} externalUser { id } botActor { type }`,
  history: `createdAt actor ${USER} botActor { type } toTitle updatedDescription descriptionUpdatedBy ${USER}`,
  moves: `createdAt fromState { ${STATE} } toState { ${STATE} }`,
};

function list(name: keyof LinearLists, size: number, after = "null"): string {
  const field = name === "moves" ? "moves: history" : name;
  return `${field}(first: ${size}, after: ${after}, includeArchived: true) { ${PAGE_INFO} nodes { ${SELECTIONS[name]} } }`;
}

const ISSUE = `
  id identifier title priority createdAt updatedAt archivedAt trashed
  state { ${STATE} }
  team { id key }
  parent { id }
  assignee { displayName }
  creator ${USER} externalUserCreator { id } asksExternalUserRequester { id } botActor { type } integrationSourceType
  ${list("labels", INNER_PAGE_SIZE)} ${list("inverseRelations", INNER_PAGE_SIZE)}`;

const HISTORY = list("history", HISTORY_PAGE_SIZE);

export const FIND = `query Find($id: String!) {
  issue(id: $id) { ${ISSUE} ${HISTORY} description ${list("comments", PAGE_SIZE)} ${list("moves", HISTORY_PAGE_SIZE)} }
}`;

export const VIEWER = `query Viewer { viewer ${USER} }`;

export function nextPageOf(name: keyof LinearLists): string {
  return `query More($id: String!, $after: String) { issue(id: $id) { ${list(name, PAGE_SIZE, "$after")} } }`;
}

function search(field: string, filter: string, selection: string, archived: boolean): string {
  return `query Search($filter: ${filter}!, $first: Int!, $after: String) {
    found: ${field}(filter: $filter, first: $first, after: $after, includeArchived: ${archived}) {
      ${PAGE_INFO} nodes { ${selection} }
    }
  }`;
}

export const ISSUES = search("issues", "IssueFilter", ISSUE, true);
/** Over twice the price, so it is for issues that have not been read before. */
export const ISSUES_WITH_HISTORY = search("issues", "IssueFilter", `${ISSUE} ${HISTORY}`, true);
export const LIVE_ISSUES = search("issues", "IssueFilter", "id createdAt", false);
export const STATES = search("workflowStates", "WorkflowStateFilter", STATE, false);
export const LABELS = search("issueLabels", "IssueLabelFilter", "id name team { id }", false);

export const UPDATE_ISSUE = `mutation UpdateIssue($id: String!, $input: IssueUpdateInput!) {
  result: issueUpdate(id: $id, input: $input) { success }
}`;
export const UNARCHIVE = "mutation Unarchive($id: String!) { result: issueUnarchive(id: $id) { success } }";
export const CREATE_LABEL = `mutation CreateLabel($input: IssueLabelCreateInput!) {
  result: issueLabelCreate(input: $input) { success issueLabel { id } }
}`;
export const ADD_COMMENT = `mutation AddComment($input: CommentCreateInput!) {
  result: commentCreate(input: $input) { success }
}`;
export const UPDATE_COMMENT = `mutation UpdateComment($id: String!, $input: CommentUpdateInput!) {
  result: commentUpdate(id: $id, input: $input) { success }
}`;

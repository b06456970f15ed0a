import type { Label } from "../hosted/labels.ts";
import { PAGE_INFO, type Page } from "../hosted/pages.ts";

/** The most that GitHub gives at once, of a list or by id. */
export const PAGE_SIZE = 100;

export interface GitHubCommentNode {
  id: string;
  body: string;
  createdAt: string;
  author: { login: string } | null;
  authorAssociation: string;
  isMinimized: boolean;
  viewerDidAuthor: boolean;
  viewerCanUpdate: boolean;
}

export interface GitHubLists {
  labels: Label;
  subIssues: { id: string };
  blockedBy: { id: string };
  comments: GitHubCommentNode;
}

export type CountedPage<T> = Page<T | null> & { totalCount: number };
export type GitHubPaged<Name extends keyof GitHubLists> = { id: string } & { [N in Name]: CountedPage<GitHubLists[N]> };

export interface GitHubIssueNode extends GitHubPaged<"labels" | "subIssues" | "blockedBy"> {
  number: number;
  title: string;
  state: "OPEN" | "CLOSED";
  stateReason: string | null;
  createdAt: string;
  updatedAt: string;
  repository: { id: string; nameWithOwner: string };
  parent: { id: string } | null;
  assignees: { nodes: ({ login: string } | null)[] };
}

export type GitHubDetailNode = GitHubIssueNode & GitHubPaged<"comments"> & { body: string };

const SELECTIONS: Record<keyof GitHubLists, string> = {
  labels: "id name",
  subIssues: "id",
  blockedBy: "id",
  comments: "id body createdAt author { login } authorAssociation isMinimized viewerDidAuthor viewerCanUpdate",
};

function list(name: keyof GitHubLists, after = "null"): string {
  return `${name}(first: ${PAGE_SIZE}, after: ${after}) { totalCount ${PAGE_INFO} nodes { ${SELECTIONS[name]} } }`;
}

const ISSUE = `
  id number title state stateReason createdAt updatedAt
  repository { id nameWithOwner }
  parent { id }
  assignees(first: 1) { nodes { login } }
  ${list("labels")} ${list("subIssues")} ${list("blockedBy")}`;

export const FIND = `query Find($owner: String!, $name: String!, $number: Int!) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) { issue(number: $number) { ${ISSUE} body ${list("comments")} } }
}`;

export const LOAD = `query Load($ids: [ID!]!) { rateLimit { cost } nodes(ids: $ids) { ... on Issue { ${ISSUE} } } }`;

export function nextPageOf(name: keyof GitHubLists): string {
  return `query More($id: ID!, $after: String!) { node(id: $id) { ... on Issue { ${list(name, "$after")} } } }`;
}

export const FIND_LABEL = `query FindLabel($id: ID!, $name: String!) {
  node(id: $id) { ... on Repository { label(name: $name) { id } } }
}`;

/** Every mutation takes one input, of a type that is named after it. */
export function mutation(name: string, selection = "clientMutationId"): string {
  const type = name.replace(/^./, (first) => first.toUpperCase());
  return `mutation ${type}($input: ${type}Input!) { result: ${name}(input: $input) { ${selection} } }`;
}

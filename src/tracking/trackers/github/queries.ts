import type { Label } from "../hosted/labels.ts";
import { PAGE_INFO, type Page } from "../hosted/pages.ts";

/** The most that GitHub gives at once, of a list or by id. */
export const PAGE_SIZE = 100;

export interface Actor {
  __typename: string;
  login: string;
}

/** An account that has been deleted is null. */
export interface Authored {
  author: Actor | null;
  editor: Actor | null;
  lastEditedAt: string | null;
  viewerDidAuthor: boolean;
}

export interface GitHubRepositoryNode {
  id: string;
  nameWithOwner: string;
  /** Null for an app. */
  viewerPermission: string | null;
}

export interface Collaborators {
  edges: ({ permission: string; node: { login: string } } | null)[];
}

export interface GitHubCommentNode extends Authored {
  id: string;
  body: string;
  createdAt: string;
  isMinimized: boolean;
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

export interface GitHubIssueNode extends Authored, GitHubPaged<"labels" | "subIssues" | "blockedBy"> {
  number: number;
  title: string;
  state: "OPEN" | "CLOSED";
  stateReason: string | null;
  createdAt: string;
  updatedAt: string;
  repository: GitHubRepositoryNode;
  /** The last, if any. */
  renames: { nodes: ({ actor: Actor | null } | null)[] };
  parent: { id: string } | null;
  assignees: { nodes: ({ login: string } | null)[] };
}

export type GitHubDetailNode = GitHubIssueNode &
  GitHubPaged<"comments"> & { body: string; reopenings: { nodes: ({ createdAt: string } | null)[] } };

const ACTOR = "{ __typename login }";
export const AUTHORED = `author ${ACTOR} editor ${ACTOR} lastEditedAt viewerDidAuthor`;

const SELECTIONS: Record<keyof GitHubLists, string> = {
  labels: "id name",
  subIssues: "id",
  blockedBy: "id",
  comments: `id body createdAt ${AUTHORED} isMinimized viewerCanUpdate`,
};

function list(name: keyof GitHubLists, after = "null"): string {
  return `${name}(first: ${PAGE_SIZE}, after: ${after}) { totalCount ${PAGE_INFO} nodes { ${SELECTIONS[name]} } }`;
}

const ISSUE = `
  id number title state stateReason createdAt updatedAt ${AUTHORED}
  renames: timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { actor ${ACTOR} } } }
  repository { id nameWithOwner viewerPermission }
  parent { id }
  assignees(first: 1) { nodes { login } }
  ${list("labels")} ${list("subIssues")} ${list("blockedBy")}`;

const REOPENINGS =
  "reopenings: timelineItems(last: 1, itemTypes: [REOPENED_EVENT]) { nodes { ... on ReopenedEvent { createdAt } } }";

export const FIND = `query Find($owner: String!, $name: String!, $number: Int!) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) { issue(number: $number) { ${ISSUE} body ${REOPENINGS} ${list("comments")} } }
}`;

export const LABELLED = `query Labelled($owner: String!, $name: String!, $label: String!, $state: IssueState!, $after: String) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    label(name: $label) {
      issues(states: [$state], orderBy: { field: CREATED_AT, direction: ASC }, first: ${PAGE_SIZE}, after: $after) {
        ${PAGE_INFO} nodes { id }
      }
    }
  }
}`;

export const LOAD = `query Load($ids: [ID!]!) { rateLimit { cost } nodes(ids: $ids) { ... on Issue { ${ISSUE} } } }`;

export function nextPageOf(name: keyof GitHubLists): string {
  return `query More($id: ID!, $after: String!) { node(id: $id) { ... on Issue { ${list(name, "$after")} } } }`;
}

/** For this many people, as `$login0` and so on. Teams and an organisation's base permission count. */
export function permissionsOf(count: number): string {
  const names = Array.from({ length: count }, (_, index) => `login${index}`);
  const fields = names.map(
    (name) => `${name}: collaborators(login: $${name}, first: 1) { edges { permission node { login } } }`,
  );
  return `query Permissions($id: ID!, ${names.map((name) => `$${name}: String!`).join(", ")}) {
    node(id: $id) { ... on Repository { ${fields.join(" ")} } }
  }`;
}

export const FIND_LABEL = `query FindLabel($id: ID!, $name: String!) {
  node(id: $id) { ... on Repository { label(name: $name) { id } } }
}`;

/** Every mutation takes one input, of a type that is named after it. */
export function mutation(name: string, selection = "clientMutationId"): string {
  const type = name.replace(/^./, (first) => first.toUpperCase());
  return `mutation ${type}($input: ${type}Input!) { result: ${name}(input: $input) { ${selection} } }`;
}

import { PAGE_INFO, type Page } from "../hosted/pages.ts";
import { PULL_REQUEST, type PullRequest } from "./pull-requests.ts";
import { AUTHORED, type Authored, type GitHubRepositoryNode, PAGE_SIZE } from "./queries.ts";

export interface RemarkNode extends Authored {
  id: string;
  body: string;
  isMinimized: boolean;
  authorAssociation: string;
}

export interface ReviewNode extends RemarkNode {
  state: string;
  authorCanPushToRepository: boolean;
}

export interface ThreadNode {
  id: string;
  isResolved: boolean;
  path: string;
  /** Null once the code has changed. */
  line: number | null;
  originalLine: number | null;
  comments: { nodes: ((RemarkNode & { state: string }) | null)[] };
}

export type CheckNode =
  | {
      __typename: "CheckRun";
      id: string;
      databaseId: number | null;
      name: string;
      status: string;
      conclusion: string | null;
      title: string | null;
      summary: string | null;
      text: string | null;
      checkSuite: { app: { slug: string } | null };
    }
  | {
      __typename: "StatusContext";
      id: string;
      context: string;
      state: string;
      description: string | null;
      targetUrl: string | null;
    };

export interface PullRequestNode extends PullRequest, Authored {
  isDraft: boolean;
  mergeable: string;
  mergeStateStatus: string;
  reviewDecision: string | null;
  mergeCommit: { oid: string } | null;
  mergedAt: string | null;
  isMergeQueueEnabled: boolean;
  isInMergeQueue: boolean;
  viewerCanEnableAutoMerge: boolean;
  autoMergeRequest: object | null;
  statusCheckRollup: { commit: { oid: string } | null; contexts: Page<CheckNode | null> } | null;
  reviews: Page<ReviewNode | null>;
  comments: Page<RemarkNode | null>;
  reviewThreads: Page<ThreadNode | null>;
}

export interface PullRequestAnswer {
  repository: GitHubRepositoryNode & { viewerDefaultMergeMethod: string; pullRequest: PullRequestNode };
}

const REMARK = `id body isMinimized authorAssociation ${AUTHORED}`;

function paged(name: string, selection: string): string {
  return `${name}(first: ${PAGE_SIZE}, after: $${name}) { ${PAGE_INFO} nodes { ${selection} } }`;
}

/** Each list is paged by the variable of its name. */
export const PULL_REQUEST_STATE = `query PullRequestState(
  $owner: String!, $name: String!, $number: Int!, $contexts: String, $reviews: String, $comments: String, $reviewThreads: String
) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    id nameWithOwner viewerPermission viewerDefaultMergeMethod
    pullRequest(number: $number) {
      ${PULL_REQUEST} ${AUTHORED} isDraft mergeable mergeStateStatus reviewDecision mergeCommit { oid } mergedAt
      isMergeQueueEnabled isInMergeQueue viewerCanEnableAutoMerge autoMergeRequest { enabledAt }
      statusCheckRollup {
        commit { oid }
        ${paged(
          "contexts",
          `__typename
          ... on CheckRun { id databaseId name status conclusion title summary text checkSuite { app { slug } } }
          ... on StatusContext { id context state description targetUrl }`,
        )}
      }
      ${paged("reviews", `${REMARK} state authorCanPushToRepository`)}
      ${paged("comments", REMARK)}
      ${paged("reviewThreads", `id isResolved path line originalLine comments(last: ${PAGE_SIZE}) { nodes { ${REMARK} state } }`)}
    }
  }
}`;

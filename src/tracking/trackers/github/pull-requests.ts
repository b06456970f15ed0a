import { CoppiceError, hasCode } from "../../../model/errors.ts";
import type { GraphqlClient } from "../hosted/client.ts";
import { allPages, PAGE_INFO, type Page } from "../hosted/pages.ts";
import { mutation, PAGE_SIZE } from "./queries.ts";

export interface PullRequest {
  id: string;
  number: number;
  url: string;
  title: string;
  state: "OPEN" | "CLOSED" | "MERGED";
  body: string;
  baseRefName: string;
  headRefName: string;
  /** The branch's tip, as of the merge if there was one. */
  headRefOid: string;
}

/** What GitHub knows about one branch. */
export interface BranchRecord {
  repositoryId: string;
  defaultBranch: string;
  open: PullRequest | undefined;
  /** The last to be merged or closed. */
  ended: PullRequest | undefined;
}

type Listed = PullRequest & { isCrossRepository: boolean; headRepository: { nameWithOwner: string } | null };

interface RepositoryNode {
  id: string;
  defaultBranchRef: { name: string } | null;
  parent: { nameWithOwner: string } | null;
  pullRequests: Page<Listed>;
}

export const PULL_REQUEST = "id number url title state body baseRefName headRefName headRefOid";

const LISTED = `${PAGE_INFO} nodes { ${PULL_REQUEST} isCrossRepository headRepository { nameWithOwner } }`;

function ofRepository(operation: string, variables: string, selection: string): string {
  return `query ${operation}($owner: String!, $name: String!${variables}) { repository(owner: $owner, name: $name) { ${selection} } }`;
}

const ABOUT = ofRepository("About", "", "id defaultBranchRef { name } parent { nameWithOwner }");
const ALL_OPEN = ofRepository(
  "AllOpen",
  ", $after: String",
  `pullRequests(states: [OPEN], first: ${PAGE_SIZE}, after: $after) { ${LISTED} }`,
);
const OF_BRANCH = ofRepository(
  "OfBranch",
  ", $branch: String!, $after: String",
  `id defaultBranchRef { name } pullRequests(headRefName: $branch, first: ${PAGE_SIZE}, after: $after) { ${LISTED} }`,
);

const MERGING = { auto: "enablePullRequestAutoMerge", queue: "enqueuePullRequest", now: "mergePullRequest" };

/** The pull requests to one repository, from its own branches or else from those of one fork. Both are named as `owner/name`. */
export class PullRequests {
  readonly #client: GraphqlClient;
  readonly #repository: string;
  readonly #fork: string | undefined;

  constructor(client: GraphqlClient, repository: string, fork?: string) {
    this.#client = client;
    this.#repository = repository;
    this.#fork = fork;
  }

  async defaultBranch(): Promise<string> {
    return this.#defaultBranchOf(await this.#read(ABOUT));
  }

  /** The repository that this one is a fork of. */
  async parent(): Promise<string | undefined> {
    return (await this.#read(ABOUT)).parent?.nameWithOwner;
  }

  async of(branch: string): Promise<BranchRecord> {
    const node = await this.#read(OF_BRANCH, { branch });
    const own = await this.#own(node, OF_BRANCH, { branch });
    return {
      repositoryId: node.id,
      defaultBranch: this.#defaultBranchOf(node),
      open: own.find(({ state }) => state === "OPEN"),
      ended: own.find(({ state }) => state !== "OPEN"),
    };
  }

  async allOpen(): Promise<PullRequest[]> {
    return this.#own(await this.#read(ALL_OPEN), ALL_OPEN, {});
  }

  async create(
    { repositoryId }: BranchRecord,
    { branch, base, title, body }: Record<"branch" | "base" | "title" | "body", string>,
  ): Promise<PullRequest> {
    const fork = this.#fork;
    // The owner alone would not say which, where one organisation has both.
    const head = fork
      ? { headRefName: `${fork.split("/")[0]}:${branch}`, headRepositoryId: (await this.#read(ABOUT, {}, fork)).id }
      : { headRefName: branch };
    const input = { repositoryId, ...head, baseRefName: base, title, body };
    const query = mutation("createPullRequest", `pullRequest { ${PULL_REQUEST} }`);
    return (await this.#client.write<{ result: { pullRequest: PullRequest } }>(query, { input })).result.pullRequest;
  }

  describe({ id: pullRequestId }: PullRequest, body: string): Promise<void> {
    return this.#write("updatePullRequest", { pullRequestId, body });
  }

  /** In a review's thread, or with none under the pull request itself. */
  reply({ id: subjectId }: PullRequest, thread: string | undefined, body: string): Promise<void> {
    return thread
      ? this.#write("addPullRequestReviewThreadReply", { pullRequestReviewThreadId: thread, body })
      : this.#write("addComment", { subjectId, body });
  }

  /** GitHub refuses if the branch has moved from this head. A queue chooses its own method. */
  merge(
    { id, headRefOid, mergeMethod, hasQueue }: PullRequest & { mergeMethod: string; hasQueue: boolean },
    way: keyof typeof MERGING,
  ): Promise<void> {
    return this.#write(MERGING[way], {
      pullRequestId: id,
      expectedHeadOid: headRefOid,
      ...(!hasQueue && { mergeMethod }),
    });
  }

  /** Newest first. Anyone's fork can have a branch of the same name. */
  async #own({ pullRequests }: RepositoryNode, query: string, variables: object): Promise<PullRequest[]> {
    const all = await allPages(
      pullRequests,
      async (after) => (await this.#read(query, { ...variables, after })).pullRequests,
    );
    const fork = this.#fork?.toLowerCase();
    return all
      .filter(({ isCrossRepository, headRepository }) =>
        fork ? headRepository?.nameWithOwner.toLowerCase() === fork : !isCrossRepository,
      )
      .sort((a, b) => b.number - a.number);
  }

  #defaultBranchOf({ defaultBranchRef }: RepositoryNode): string {
    if (defaultBranchRef) return defaultBranchRef.name;
    throw new CoppiceError("refused", `${this.#repository} is empty. Push a branch to it first.`);
  }

  async #read(query: string, variables: object = {}, repository = this.#repository): Promise<RepositoryNode> {
    const [owner, name] = repository.split("/");
    try {
      return (await this.#client.read<{ repository: RepositoryNode }>(query, { owner, name, ...variables })).repository;
    } catch (error) {
      if (!hasCode(error, "not_found")) throw error;
      const message = `GitHub has no repository ${repository} that this token can read, so it can take no pull request.`;
      throw new CoppiceError("not_found", message);
    }
  }

  async #write(name: string, input: object): Promise<void> {
    await this.#client.write(mutation(name), { input });
  }
}

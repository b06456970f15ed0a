import { CoppiceError, hasCode } from "../../../model/errors.ts";
import type { GraphqlClient } from "../hosted/client.ts";
import { allPages, PAGE_INFO, type Page } from "../hosted/pages.ts";
import { mutation, PAGE_SIZE } from "./queries.ts";

export interface PullRequest {
  id: string;
  number: number;
  url: string;
  state: "OPEN" | "CLOSED" | "MERGED";
  body: string;
  baseRefName: string;
  /** The branch's tip, as of the merge if there was one. */
  headRefOid: string;
  isCrossRepository: boolean;
}

/** What GitHub knows about one branch. */
export interface BranchRecord {
  repositoryId: string;
  defaultBranch: string;
  open: PullRequest | undefined;
  lastMerged: PullRequest | undefined;
}

interface RepositoryNode {
  id: string;
  defaultBranchRef: { name: string } | null;
  pullRequests: Page<PullRequest>;
}

const PULL_REQUEST = "id number url state body baseRefName headRefOid isCrossRepository";

const OF_BRANCH = `query OfBranch($owner: String!, $name: String!, $branch: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    id
    defaultBranchRef { name }
    pullRequests(headRefName: $branch, states: [OPEN, MERGED], first: ${PAGE_SIZE}, after: $after) {
      ${PAGE_INFO} nodes { ${PULL_REQUEST} }
    }
  }
}`;

/** The pull requests between branches of one repository, which is named as `owner/name`. */
export class PullRequests {
  readonly #client: GraphqlClient;
  readonly #repository: string;

  constructor(client: GraphqlClient, repository: string) {
    this.#client = client;
    this.#repository = repository;
  }

  async of(branch: string): Promise<BranchRecord> {
    const { id, defaultBranchRef, pullRequests } = await this.#read(branch);
    if (!defaultBranchRef)
      throw new CoppiceError("refused", `${this.#repository} is empty. Push a branch to it first.`);
    const all = await allPages(pullRequests, async (after) => (await this.#read(branch, after)).pullRequests);
    // Anyone's fork can have a branch of the same name.
    const own = all.filter(({ isCrossRepository }) => !isCrossRepository).sort((a, b) => b.number - a.number);
    return {
      repositoryId: id,
      defaultBranch: defaultBranchRef.name,
      open: own.find(({ state }) => state === "OPEN"),
      lastMerged: own.find(({ state }) => state === "MERGED"),
    };
  }

  async create(
    input: Record<"repositoryId" | "headRefName" | "baseRefName" | "title" | "body", string>,
  ): Promise<PullRequest> {
    const query = mutation("createPullRequest", `pullRequest { ${PULL_REQUEST} }`);
    return (await this.#client.write<{ result: { pullRequest: PullRequest } }>(query, { input })).result.pullRequest;
  }

  async describe({ id: pullRequestId }: PullRequest, body: string): Promise<void> {
    await this.#client.write(mutation("updatePullRequest"), { input: { pullRequestId, body } });
  }

  async #read(branch: string, after?: string): Promise<RepositoryNode> {
    const [owner, name] = this.#repository.split("/");
    try {
      return (await this.#client.read<{ repository: RepositoryNode }>(OF_BRANCH, { owner, name, branch, after }))
        .repository;
    } catch (error) {
      if (!hasCode(error, "not_found")) throw error;
      const message = `GitHub has no repository ${this.#repository} that this token can read, so it can take no pull request.`;
      throw new CoppiceError("not_found", message);
    }
  }
}

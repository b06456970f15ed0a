import { CoppiceError, hasCode } from "../../../model/errors.ts";
import { groupBy } from "../../../model/group-by.ts";
import { isFinished, type Status } from "../../../model/task.ts";
import { foldCase } from "../../../model/text.ts";
import type { GraphqlClient } from "../hosted/client.ts";
import {
  findLabel,
  type Label,
  labelFor,
  labelledStatuses,
  type StatusLabel,
  shownLabels,
  staleLabels,
  UNFINISHED_LABELS,
} from "../hosted/labels.ts";
import { allPages, changedMeanwhile, inBatches, type Page } from "../hosted/pages.ts";
import type { Discussion, Issue, Service } from "../hosted/service.ts";
import { idIn } from "../ids.ts";
import { kindIn, priorityIn } from "../words.ts";
import { contributorsTo, heededComment, outsidersOf } from "./authorship.ts";
import {
  type CountedPage,
  FIND,
  FIND_LABEL,
  type GitHubDetailNode,
  type GitHubIssueNode,
  type GitHubLists,
  type GitHubPaged,
  LABELLED,
  LOAD,
  mutation,
  nextPageOf,
  PAGE_SIZE,
} from "./queries.ts";
import { viewerWrites, Writers } from "./writers.ts";

interface GitHubIssue extends Issue {
  repository: GitHubIssueNode["repository"];
  isClosed: boolean;
  labels: Label[];
  childKeys: string[];
}

type GitHubDetail = GitHubIssue & Discussion;

export class GitHubIssues implements Service<GitHubIssue, GitHubDetail> {
  readonly client: GraphqlClient;
  readonly #remotes: string[];
  readonly #writers: Writers;

  /** `remotes` are the checkout's repositories, as `owner/name`. */
  constructor(client: GraphqlClient, remotes: string[], warn: (message: string) => void) {
    this.client = client;
    this.#writers = new Writers(client, warn);
    this.#remotes = remotes.map((remote) => remote.toLowerCase());
  }

  async find(reference: string): Promise<GitHubDetail> {
    const [owner, name, number] = reference.split(/[/#]/);
    const { repository } = await this.client
      .read<{ repository: { issue: GitHubDetailNode } }>(FIND, { owner, name, number: Number(number) })
      .catch((error) => {
        if (!hasCode(error, "not_found")) throw error;
        const message = `GitHub has no issue ${reference} that this token can read. Check the name, and the token's repositories.`;
        throw new CoppiceError("not_found", message);
      });
    const { issue } = repository;
    const written = await this.#all(issue, "comments");
    await this.#writers.learn(issue.repository, [issue, ...written].flatMap(contributorsTo));
    const comments = written.flatMap((comment) => heededComment(comment, issue.repository, this.#writers));
    const reopenedAt = issue.reopenings.nodes[0]?.createdAt;
    return { ...(await this.#issueOf(issue)), description: issue.body, comments, reopenedAt };
  }

  load(keys: string[]): Promise<GitHubIssue[]> {
    return inBatches(keys, PAGE_SIZE, async (ids) => {
      const { nodes } = await this.#readLinked<{ nodes: (GitHubIssueNode | null)[] }>(LOAD, { ids });
      if (!nodes.every((node) => node !== null)) throw changedMeanwhile("GitHub");
      for (const ofOne of groupBy(nodes, ({ repository }) => repository.id).values())
        if (ofOne[0]) await this.#writers.learn(ofOne[0].repository, ofOne.flatMap(contributorsTo));
      const issues: GitHubIssue[] = [];
      for (const node of nodes) issues.push(await this.#issueOf(node));
      return issues;
    });
  }

  childrenOf(parents: GitHubIssue[]): Promise<GitHubIssue[]> {
    return this.load(parents.flatMap(({ childKeys }) => childKeys));
  }

  async labelled(area: string, label: string): Promise<GitHubIssue[]> {
    const issues = await this.#withLabel(area, label, "OPEN");
    if (issues) return issues;
    throw new CoppiceError("not_found", `${area} has no label "${label}". Check its name, or create it.`);
  }

  async unsettled(area: string, labels: string[]): Promise<GitHubIssue[]> {
    const wanted = new Set(labels.map(foldCase));
    const closed = new Map<string, GitHubIssue>();
    for (const { name } of UNFINISHED_LABELS)
      for (const issue of (await this.#withLabel(area, name, "CLOSED")) ?? []) closed.set(issue.key, issue);
    return [...closed.values()].filter(
      (issue) => issue.isUnsettled && issue.labels.some(({ name }) => wanted.has(foldCase(name))),
    );
  }

  /** The new label or state comes before the old label goes, so that the issue never looks free in between. */
  async setStatus(issue: GitHubDetail, status: Status, awaitsMerge: boolean): Promise<void> {
    const { key, isClosed, labels } = issue;
    const closes = isFinished(status) && !awaitsMerge;
    const label = closes ? undefined : labelFor(status);
    if (label && !findLabel(labels, label)) {
      await this.#write("addLabelsToLabelable", { labelableId: key, labelIds: [await this.#labelId(issue, label)] });
    }
    if (closes && !isClosed) {
      await this.#write("closeIssue", { issueId: key, stateReason: status === "done" ? "COMPLETED" : "NOT_PLANNED" });
    }
    const labelIds = staleLabels(labels, label).map(({ id }) => id);
    if (labelIds.length > 0) await this.#write("removeLabelsFromLabelable", { labelableId: key, labelIds });
    if (!closes && isClosed) await this.#write("reopenIssue", { issueId: key });
  }

  async saveComment({ key: subjectId }: GitHubDetail, body: string, id?: string): Promise<void> {
    await (id ? this.#write("updateIssueComment", { id, body }) : this.#write("addComment", { subjectId, body }));
  }

  async isWriter({ repository }: GitHubDetail): Promise<boolean> {
    return viewerWrites(repository);
  }

  /** The checkout's own repositories. If the tree has no issue in those, its issues are kept apart from the code. */
  localTo(tree: GitHubIssue[]): (issue: GitHubIssue) => boolean {
    const isRemote = ({ repository }: GitHubIssue) => this.#remotes.includes(repository.nameWithOwner.toLowerCase());
    return tree.some(isRemote) ? isRemote : ({ repository }) => repository.id === tree[0]?.repository.id;
  }

  /** Undefined if there is no such label. */
  async #withLabel(area: string, label: string, state: GitHubIssueNode["state"]): Promise<GitHubIssue[] | undefined> {
    const [owner, name] = area.split("/");
    type Found = { repository: { label: { issues: Page<{ id: string } | null> } | null } };
    const page = async (after?: string) => {
      const variables = { owner, name, label, state, after };
      const { repository } = await this.client.read<Found>(LABELLED, variables).catch((error) => {
        if (!hasCode(error, "not_found")) throw error;
        throw new CoppiceError("not_found", `GitHub has no repository ${area} that this token can read.`);
      });
      return repository.label?.issues;
    };
    const first = await page();
    if (!first) return undefined;
    const nodes = await allPages(
      first,
      async (after) => (await page(after)) ?? Promise.reject(changedMeanwhile("GitHub")),
    );
    return this.load(nodes.flatMap((node) => node?.id ?? []));
  }

  async #labelId({ repository }: GitHubIssue, { name, colour, meaning }: StatusLabel): Promise<string> {
    type Holder = { label: { id: string } };
    const { node } = await this.client.read<{ node: Partial<Holder> }>(FIND_LABEL, { id: repository.id, name });
    if (node.label) return node.label.id;
    const input = { repositoryId: repository.id, name, color: colour, description: meaning };
    return (await this.client.write<{ result: Holder }>(mutation("createLabel", "label { id }"), { input })).result
      .label.id;
  }

  async #issueOf(node: GitHubIssueNode): Promise<GitHubIssue> {
    const { id: key, title, createdAt, updatedAt, repository } = node;
    const labels = await this.#all(node, "labels");
    const shown = shownLabels(labels);
    const status = statusOf(node, labels);
    const name = `${repository.nameWithOwner}#${node.number}`;
    return {
      key,
      repository,
      labels,
      isClosed: node.state === "CLOSED",
      heldByOther: false,
      outsiders: outsidersOf(node, this.#writers),
      awaitsMerge: node.state === "OPEN" && status === "done",
      isUnsettled:
        node.state === "CLOSED" && status === "done" && UNFINISHED_LABELS.some((label) => findLabel(labels, label)),
      parentKey: node.parent?.id ?? null,
      childKeys: (await this.#all(node, "subIssues")).map(({ id }) => id),
      blockerKeys: (await this.#all(node, "blockedBy")).map(({ id }) => id),
      task: {
        id: idIn("github", name),
        title,
        kind: kindIn(shown),
        status,
        priority: priorityIn(shown.flatMap((label) => PRIORITY_LABEL.exec(label)?.[1] ?? [])),
        labels: shown,
        assignee: node.assignees.nodes[0]?.login ?? null,
        file: null,
        source: { format: "github", id: name },
        createdAt,
        updatedAt,
      },
    };
  }

  /** GitHub counts the linked issues that a token cannot read, and gives null or nothing in their place. */
  async #all<Name extends keyof GitHubLists>(issue: GitHubPaged<Name>, name: Name): Promise<GitHubLists[Name][]> {
    type Node = GitHubLists[Name];
    const first = issue[name] as CountedPage<Node>;
    const nodes = await allPages<Node | null>(first, async (after) => {
      const { node } = await this.#readLinked<{ node: GitHubPaged<Name> }>(nextPageOf(name), { id: issue.id, after });
      return node[name] as CountedPage<Node>;
    });
    const present = nodes.filter((node): node is Node => node !== null);
    const isLinks = name === "subIssues" || name === "blockedBy";
    if (isLinks && present.length < first.totalCount) throw changedMeanwhile("GitHub");
    return present;
  }

  /** That a linked issue has just gone does not mean that the one which was asked for has. */
  #readLinked<T>(query: string, variables: object): Promise<T> {
    return this.client.read<T>(query, variables).catch((error) => {
      throw hasCode(error, "not_found") ? changedMeanwhile("GitHub") : error;
    });
  }

  #write(name: string, input: object): Promise<unknown> {
    return this.client.write(mutation(name), { input });
  }
}

/** Such as `P1`, `priority: high` and `priority/P0`. */
const PRIORITY_LABEL = /^(?:priority\W+|(?=p\d$))(\w+)$/i;

function statusOf({ state, stateReason }: GitHubIssueNode, labels: Label[]): Status {
  if (state === "OPEN") return labelledStatuses(labels)[0] ?? "open";
  return stateReason === "NOT_PLANNED" || stateReason === "DUPLICATE" ? "cancelled" : "done";
}

import { CoppiceError, hasCode } from "../../../model/errors.ts";
import { DEFAULT_PRIORITY, isFinished, isoTime, type Status } from "../../../model/task.ts";
import type { GraphqlClient } from "../hosted/client.ts";
import { findLabel, type Label, type StatusLabel, shownLabels, staleLabels } from "../hosted/labels.ts";
import { allPages, changedMeanwhile, inBatches, type Page } from "../hosted/pages.ts";
import type { Discussion, Issue, Service } from "../hosted/service.ts";
import { idIn } from "../ids.ts";
import { kindIn } from "../words.ts";
import { heededComment, isMember, outsideCreators, outsideEditors } from "./authorship.ts";
import * as queries from "./queries.ts";
import type { State, Workflow } from "./workflow.ts";

interface LinearIssue extends Issue, Pick<queries.LinearIssueNode, "state" | "team"> {
  labels: Label[];
  isArchived: boolean;
}

type LinearDetail = LinearIssue & Discussion;

/** Linear's 1 is urgent and its 4 is low. Its 0 is none. */
const PRIORITIES = [DEFAULT_PRIORITY, 0, 1, 2, 3];

export class LinearIssues implements Service<LinearIssue, LinearDetail> {
  readonly client: GraphqlClient;
  readonly #workflow: Workflow;
  /** By issue. A history is read again only when its issue has changed. */
  readonly #editors = new Map<string, { updatedAt: string; outsiders: string[] }>();

  /** The issues whose children have been read. */
  readonly #listed = new Set<string>();

  constructor(client: GraphqlClient, workflow: Workflow) {
    this.client = client;
    this.#workflow = workflow;
  }

  async find(name: string): Promise<LinearDetail> {
    const { issue } = await this.client
      .read<{ issue: queries.LinearDetailNode }>(queries.FIND, { id: name.toUpperCase() })
      .catch((error) => (hasCode(error, "not_found") ? { issue: undefined } : Promise.reject(error)));
    if (!issue || issue.trashed) {
      const message = `Linear has no issue ${name} that this token can read. Check the identifier, and the token's teams.`;
      throw new CoppiceError("not_found", message);
    }
    const comments = (await this.#all(issue, "comments")).sort(byAge).flatMap(heededComment);
    this.#editors.delete(issue.id);
    const reopenedAt = (await this.#all(issue, "moves"))
      .sort(byAge)
      .findLast(
        ({ fromState, toState }) => fromState && toState && this.#workflow.isReopening(fromState, toState),
      )?.createdAt;
    return { ...(await this.#issueOf(issue)), description: issue.description ?? "", comments, reopenedAt };
  }

  load(keys: string[]): Promise<LinearIssue[]> {
    return inBatches(keys, queries.PAGE_SIZE, async (ids) => {
      const query = ids.every((id) => this.#editors.has(id)) ? queries.ISSUES : queries.ISSUES_WITH_HISTORY;
      const nodes = await this.#search<queries.LinearIssueNode>(query, { id: { in: ids } }, ids.length);
      if (nodes.length < ids.length) throw changedMeanwhile("Linear");
      return this.#issuesOf(nodes);
    });
  }

  childrenOf(parents: LinearIssue[]): Promise<LinearIssue[]> {
    return inBatches(parents, 250, async (batch) => {
      const filter = { parent: { id: { in: batch.map(({ key }) => key) } } };
      const query = batch.every(({ key }) => this.#listed.has(key)) ? queries.ISSUES : queries.ISSUES_WITH_HISTORY;
      const nodes = await this.#search<queries.LinearIssueNode>(query, filter);
      for (const { key } of batch) this.#listed.add(key);
      return this.#issuesOf(nodes.filter(({ trashed }) => !trashed).sort(byAge));
    });
  }

  async labelled(area: string, label: string): Promise<LinearIssue[]> {
    const [team, named] = [{ key: { eqIgnoreCase: area } }, { name: { eqIgnoreCase: label } }];
    const filter = { team, labels: { some: named }, state: { type: { nin: ["completed", "canceled", "duplicate"] } } };
    const found = await this.#search<{ id: string; createdAt: string }>(queries.LIVE_ISSUES, filter);
    if (found.length === 0 && (await this.#search(queries.STATES, { team })).length === 0)
      throw new CoppiceError("not_found", `Linear has no team ${area} that this token can read.`);
    if (found.length === 0 && (await this.#search(queries.LABELS, named)).length === 0)
      throw new CoppiceError("not_found", `Linear has no label "${label}". Check its name, or create it.`);
    return this.load(found.sort(byAge).map(({ id }) => id));
  }

  /** The state and the labels change in one write, so there is never anything to complete. */
  async setStatus(issue: LinearDetail, status: Status, awaitsMerge: boolean): Promise<void> {
    const { key: id, team, labels } = issue;
    if (status === issue.task.status) return;
    const states = await this.#search<State>(queries.STATES, { team: { id: { eq: team.id } } });
    const { state, label } = this.#workflow.placeFor(status, awaitsMerge, { key: team.key, states }, issue.state);
    const input = {
      stateId: state.id,
      addedLabelIds: label && !findLabel(labels, label) ? [await this.#labelId(team.id, label)] : [],
      removedLabelIds: staleLabels(labels, label).map((stale) => stale.id),
    };
    if (issue.isArchived) await this.#write(queries.UNARCHIVE, { id });
    await this.#write(queries.UPDATE_ISSUE, { id, input });
  }

  async saveComment({ key: issueId }: LinearDetail, body: string, id?: string): Promise<void> {
    if (id) await this.#write(queries.UPDATE_COMMENT, { id, input: { body } });
    else await this.#write(queries.ADD_COMMENT, { input: { issueId, body } });
  }

  async isWriter(): Promise<boolean> {
    return isMember((await this.client.read<{ viewer: queries.LinearUser }>(queries.VIEWER, {})).viewer);
  }

  /** The workspace's label or the team's, which any member may make. */
  async #labelId(teamId: string, { name, colour, meaning }: StatusLabel): Promise<string> {
    const named = await this.#search<Label & { team: { id: string } | null }>(queries.LABELS, {
      name: { eqIgnoreCase: name },
    });
    const usable = named.find(({ team }) => team === null || team.id === teamId);
    if (usable) return usable.id;
    const input = { teamId, name, color: `#${colour}`, description: meaning };
    return (await this.#write<{ issueLabel: { id: string } }>(queries.CREATE_LABEL, { input })).issueLabel.id;
  }

  async #issuesOf(nodes: queries.LinearIssueNode[]): Promise<LinearIssue[]> {
    const issues: LinearIssue[] = [];
    for (const node of nodes) issues.push(await this.#issueOf(node));
    return issues;
  }

  async #issueOf(node: queries.LinearIssueNode): Promise<LinearIssue> {
    const { id: key, identifier, title, state, team } = node;
    const labels = await this.#all(node, "labels");
    const relations = await this.#all(node, "inverseRelations");
    const { status, heldByOther, awaitsMerge } = this.#workflow.standingOf(state, labels);
    const isArchived = node.archivedAt !== null || node.trashed === true;
    const isAbandoned = isArchived && !isFinished(status);
    return {
      key,
      state,
      team,
      labels,
      isArchived,
      awaitsMerge,
      outsiders: [...new Set([...outsideCreators(node), ...(await this.#outsideEditorsOf(node))])],
      heldByOther: heldByOther && !isAbandoned,
      parentKey: node.parent?.id ?? null,
      blockerKeys: relations.filter(({ type }) => type === "blocks").map(({ issue }) => issue.id),
      task: {
        id: idIn("linear", identifier),
        title,
        kind: kindIn(shownLabels(labels)),
        status: isAbandoned ? "cancelled" : status,
        priority: PRIORITIES[node.priority] ?? DEFAULT_PRIORITY,
        labels: shownLabels(labels),
        assignee: node.assignee?.displayName ?? null,
        file: null,
        source: { format: "linear", id: identifier },
        createdAt: isoTime(Date.parse(node.createdAt)),
        updatedAt: isoTime(Date.parse(node.updatedAt)),
      },
    };
  }

  async #outsideEditorsOf(node: queries.LinearIssueNode): Promise<string[]> {
    const { id, updatedAt, history } = node;
    const known = this.#editors.get(id);
    if (known?.updatedAt === updatedAt) return known.outsiders;
    const changes = await this.#all({ id, history: history ?? (await this.#page(id, "history")) }, "history");
    const outsiders = outsideEditors(changes.sort(byAge));
    this.#editors.set(id, { updatedAt, outsiders });
    return outsiders;
  }

  #all<Name extends keyof queries.LinearLists>(
    issue: queries.LinearPaged<Name>,
    name: Name,
  ): Promise<queries.LinearLists[Name][]> {
    return allPages(issue[name] as Page<queries.LinearLists[Name]>, (after) => this.#page(issue.id, name, after));
  }

  async #page<Name extends keyof queries.LinearLists>(
    id: string,
    name: Name,
    after?: string,
  ): Promise<Page<queries.LinearLists[Name]>> {
    const { issue } = await this.client
      .read<{ issue: queries.LinearPaged<Name> }>(queries.nextPageOf(name), { id, after })
      .catch((error) => Promise.reject(hasCode(error, "not_found") ? changedMeanwhile("Linear") : error));
    return issue[name] as Page<queries.LinearLists[Name]>;
  }

  async #search<T>(query: string, filter: object, first = queries.PAGE_SIZE): Promise<T[]> {
    const page = async (after?: string) =>
      (await this.client.read<{ found: Page<T> }>(query, { filter, first, after })).found;
    return allPages(await page(), page);
  }

  async #write<T>(mutation: string, variables: object): Promise<T> {
    const { result } = await this.client.write<{ result: T & { success: boolean } }>(mutation, variables);
    if (!result.success) throw new CoppiceError("unavailable", "Linear did not make the change. Try again later.");
    return result;
  }
}

/** Linear lists the newest first. */
function byAge(a: { createdAt: string }, b: { createdAt: string }): number {
  return Date.parse(a.createdAt) - Date.parse(b.createdAt);
}

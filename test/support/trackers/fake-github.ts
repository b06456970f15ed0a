import { join } from "node:path";
import { FakePulls, unprocessable } from "./fake-pulls.ts";
import { everyField, FakeService, failure, loadSchema, nextTime, pageOf } from "./fake-service.ts";

const SCHEMA = loadSchema(join(import.meta.dirname, "../../../node_modules/@octokit/graphql-schema/schema.graphql"));
const MOST = { page: 100, nodes: 500_000, body: 65_536, title: 256 };

/** GitHub's GraphQL API, at Enterprise Server's path. */
export class FakeGitHub extends FakeService {
  schema = SCHEMA;
  path = "/api/graphql";
  token = "ghp_OnlyTheFakeTakesThis";
  /** The most that a page holds, whatever is asked for. */
  pageSize = MOST.page;
  pulls = new FakePulls(this, {
    keep: (type, fields) => this.#keep(type, fields),
    node: (id) => this.#node(id),
    list: (items) => this.#list(items),
    ...{ authoredBy, checked },
  });
  /** By login, on every repository. The token is that of `viewer`. */
  permissions = { viewer: "WRITE", maintainer: "MAINTAIN", guest: "TRIAGE" };
  #cost = 0;
  #nodes = new Map();
  #repositories = new Map();

  get env() {
    return { GITHUB_API_URL: `${this.url}/api/v3`, GITHUB_TOKEN: this.token };
  }

  /** Given a bare repository as its `gitDir`, it has branches and takes pull requests. */
  repository(name = "acme/app") {
    const repository = this.#repositories.get(name) ?? this.#keep("Repository", { name, issues: [], labels: [] });
    this.#repositories.set(name, repository);
    return repository;
  }

  add({
    title,
    description = "",
    parent = null,
    after = [],
    labels = [],
    repository: name,
    by = "maintainer",
    ...rest
  }) {
    const repository = this.repository(name);
    const number = repository.issues.length + 1;
    const issue = this.#keep("Issue", {
      ...{ ref: `github:${repository.name}#${number}`, number, title, description, repository, parent, after },
      ...{ state: "OPEN", stateReason: null, children: [], comments: [], assignees: [], updatedAt: nextTime() },
      ...{ ...authoredBy(by), renames: [], reopenings: [] },
      labels: labels.map((label) => this.label(label, repository)),
      ...rest,
    });
    repository.issues.push(issue);
    parent?.children.push(issue);
    return issue;
  }

  label(name, repository = this.repository()) {
    const known = findLabel(repository, name);
    return known ?? repository.labels[repository.labels.push(this.#keep("Label", { name })) - 1];
  }

  edit(issue, fields) {
    if (issue.state === "CLOSED" && fields.state === "OPEN")
      issue.reopenings.push({ __typename: "ReopenedEvent", createdAt: nextTime() });
    return Object.assign(issue, fields, { updatedAt: nextTime() });
  }

  /** Changes the title or the description of an issue, or the body of a comment, as this person. */
  rewrite(node, fields, by) {
    if ("title" in fields) node.renames.push({ __typename: "RenamedTitleEvent", actor: actorNamed(by) });
    else Object.assign(node, { editor: actorNamed(by), lastEditedAt: nextTime() });
    return this.edit(node, fields);
  }

  demote(login) {
    this.permissions[login] = "TRIAGE";
  }

  close(issue, stateReason = "COMPLETED") {
    return this.edit(issue, { state: "CLOSED", stateReason });
  }

  cancel(issue) {
    return this.close(issue, "NOT_PLANNED");
  }

  statusOf({ state, stateReason }) {
    return state === "OPEN" ? "open" : stateReason === "COMPLETED" ? "done" : "cancelled";
  }

  comment(issue, body, { login = "maintainer", authorAssociation = "MEMBER", isMinimized = false } = {}) {
    const author = { ...authoredBy(login), authorAssociation, viewerCanUpdate: login === "viewer" };
    issue.comments.push(this.#keep("IssueComment", { body: checked(body, "body"), isMinimized, ...author }));
    this.edit(issue, {});
  }

  get(request, response) {
    this.pulls.get(request, response);
  }

  faults = {
    /** GraphQL's form of the primary limit. */
    throttle: (milliseconds = 1) => {
      const reset = Math.ceil((Date.now() + milliseconds) / 1000);
      const headers = { "x-ratelimit-limit": this.allowance, "x-ratelimit-remaining": 0, "x-ratelimit-reset": reset };
      const errors = [{ type: "RATE_LIMITED", message: "API rate limit exceeded for user ID 1." }];
      return this.throttle(1000 * reset, { headers, body: { errors } });
    },
    secondary: () => this.#secondaryLimit(403, { message: "You have exceeded a secondary rate limit." }),
    secondaryAs200: () => this.#secondaryLimit(200, { errors: [{ message: "was submitted too quickly" }] }),
    partial: () => ({
      body: { data: { nodes: [null] }, errors: [{ message: "Something went wrong while executing your query." }] },
    }),
    oldServer: () => ({ body: { errors: [{ message: "Field 'blockedBy' doesn't exist on type 'Issue'" }] } }),
  };

  #secondaryLimit(status, body) {
    return this.throttle(Date.now() + 1000, { status, headers: { "retry-after": 1 }, body });
  }

  admit({ authorization, fields, isWrite }) {
    // A careless proxy may well repeat what it was sent.
    if (authorization !== `Bearer ${this.token}`) {
      return { status: 401, body: { message: `Bad credentials (${authorization})` } };
    }
    const refuse = (type, message) => this.reply({ errors: [failure(message, { type })] });
    if (isWrite && !this.canWrite) return refuse("FORBIDDEN", "Resource not accessible by personal access token");
    for (const { name, args, isConnection } of everyField(fields)) {
      const size = isConnection ? (args.first ?? args.last) : (args.ids?.length ?? 1);
      if (!(size >= 1 && size <= MOST.page)) return refuse("EXCESSIVE_PAGINATION", `${name} must ask for 1 to 100.`);
    }
    const { nodes, fetches } = sizeOf(fields);
    if (nodes > MOST.nodes) return refuse("MAX_NODE_LIMIT_EXCEEDED", `This query requests up to ${nodes} nodes.`);
    this.#cost = Math.max(1, Math.round(fetches / 100));
    if (this.spent + this.#cost > this.allowance) return this.faults.throttle(3_600_000);
    this.spent += this.#cost;
  }

  reply({ data, errors }) {
    return {
      headers: { "x-ratelimit-limit": this.allowance, "x-ratelimit-remaining": this.allowance - this.spent },
      body: {
        data,
        errors: errors?.map(({ message, path, extensions }) => ({ type: extensions.type, path, message })),
      },
    };
  }

  root = {
    rateLimit: () => ({ cost: this.#cost }),
    repository: ({ owner, name }) => this.#view(found(this.#repositories.get(`${owner}/${name}`.toLowerCase()))),
    node: ({ id }) => this.#view(this.#node(id)),
    nodes: ({ ids }) => ids.map((id) => (this.#nodes.get(id)?.isHidden ? notFound() : this.#view(this.#node(id)))),
    ...mutations({
      addComment: ({ subjectId, body }) => this.comment(this.#node(subjectId), body, { login: "viewer" }),
      updateIssueComment: ({ id, body }) => {
        if (!this.#node(id).viewerCanUpdate) throw failure("You cannot edit this comment.", { type: "FORBIDDEN" });
        this.#node(id).body = checked(body, "body");
      },
      closeIssue: ({ issueId, stateReason }) => this.close(this.#node(issueId), stateReason),
      reopenIssue: ({ issueId }) => this.edit(this.#node(issueId), { state: "OPEN", stateReason: "REOPENED" }),
      createLabel: ({ repositoryId, name }) => {
        if (findLabel(this.#node(repositoryId), name)) throw unprocessable("Name has already been taken");
        return { label: this.label(name, this.#node(repositoryId)) };
      },
      addLabelsToLabelable: ({ labelableId, labelIds }) => {
        const issue = this.#node(labelableId);
        const added = labelIds.map((id) => found(issue.repository.labels.find((label) => label.id === id)));
        this.edit(issue, { labels: [...new Set([...issue.labels, ...added])] });
      },
      removeLabelsFromLabelable: ({ labelableId, labelIds }) => {
        const issue = this.#node(labelableId);
        this.edit(issue, { labels: issue.labels.filter(({ id }) => !labelIds.includes(id)) });
      },
      ...this.pulls.mutations,
    }),
  };

  #keep(__typename, fields) {
    const node = { __typename, id: `${__typename}_${this.#nodes.size}`, createdAt: nextTime(), ...fields };
    this.#nodes.set(node.id, node);
    return node;
  }

  #node(id) {
    return found(this.#nodes.get(id));
  }

  /** What the token cannot read is counted, and null. */
  #list(items) {
    return ({ first, after }) =>
      pageOf(items, { first: Math.min(first, this.pageSize), after }, (item) =>
        item.isHidden ? null : this.#view(item),
      );
  }

  #view(node) {
    switch (node.__typename) {
      case "Issue":
        this.fetched.add(node);
        return {
          ...node,
          body: node.description,
          timelineItems: ({ last, itemTypes: [type] }) => ({
            nodes: (type === "REOPENED_EVENT" ? node.reopenings : node.renames).slice(-last),
          }),
          repository: () => this.#view(node.repository),
          parent: () => node.parent && this.#view(node.parent),
          ...{
            subIssues: this.#list(node.children),
            blockedBy: this.#list(node.after),
            labels: this.#list(node.labels),
          },
          ...{ comments: this.#list(node.comments), assignees: this.#list(node.assignees) },
        };
      case "Repository":
        return {
          ...node,
          nameWithOwner: node.name,
          viewerPermission: this.permissions.viewer,
          collaborators: ({ login }) => {
            if (this.permissions.viewer === "TRIAGE")
              throw failure("Must have push access to view repository collaborators.", { type: "FORBIDDEN" });
            const permission = this.permissions[login];
            return { edges: permission ? [{ permission, node: { login } }] : [] };
          },
          defaultBranchRef: { name: "main" },
          issue: ({ number }) => this.#view(found(node.issues[number - 1])),
          issues: this.#list(node.issues),
          label: ({ name }) => {
            const label = findLabel(node, name);
            const having = (states) =>
              node.issues.filter((each) => each.labels.includes(label) && states.includes(each.state));
            return label && { ...label, issues: ({ states, ...paging }) => this.#list(having(states))(paging) };
          },
          parent: () => (node.forkOf ? this.#view(node.forkOf) : null),
          viewerDefaultMergeMethod: "SQUASH",
          pullRequest: ({ number }) => this.#view(found(this.pulls.all.find((pull) => pull.number === number))),
          pullRequests: ({ headRefName, states, ...paging }) => {
            const isWanted = (pull) =>
              (headRefName ?? pull.headRefName) === pull.headRefName && (states?.includes(pull.state) ?? true);
            return this.#list(this.pulls.all.filter((pull) => pull.repository === node && isWanted(pull)))(paging);
          },
        };
      case "PullRequest":
        return this.pulls.view(node);
      default:
        return node;
    }
  }
}

/** Null is a deleted account. */
function actorNamed(name) {
  return name && { __typename: name.endsWith("[bot]") ? "Bot" : "User", login: name.replace("[bot]", "") };
}

function authoredBy(name) {
  return { author: actorNamed(name), editor: null, lastEditedAt: null, viewerDidAuthor: name === "viewer" };
}

function mutations(changes) {
  const resolver = (change) => (args) => ({ clientMutationId: null, ...change(args.input) });
  return Object.fromEntries(Object.entries(changes).map(([name, change]) => [name, resolver(change)]));
}

/** As GitHub reckons them: every connection is taken to be full. */
function sizeOf(fields, parents = 1) {
  const total = { nodes: 0, fetches: 0 };
  for (const { args, isConnection, fields: inner } of fields) {
    const count = parents * (args.first ?? args.last ?? args.ids?.length ?? 1);
    const { nodes, fetches } = sizeOf(inner, count);
    total.nodes += nodes + (isConnection ? count : 0);
    total.fetches += fetches + (isConnection ? parents : 0);
  }
  return total;
}

function findLabel({ labels }, name) {
  return labels.find((label) => label.name.toLowerCase() === name.toLowerCase());
}

function checked(text, field) {
  if (text.length > MOST[field]) throw unprocessable(`The ${field} is too long (maximum is ${MOST[field]} characters)`);
  return text;
}

function found(node) {
  if (!node || node.isHidden) throw notFound();
  return node;
}

function notFound() {
  return failure("Could not resolve to a node.", { type: "NOT_FOUND" });
}

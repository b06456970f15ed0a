import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { everyField, FakeService, failure, loadSchema, nextTime, pageOf } from "./fake-service.ts";

const SCHEMA = loadSchema(join(import.meta.dirname, "../../../../shared/schemas/linear.graphql"));
const DEFAULT_PAGE = 50;
const MOST = { page: 250, complexity: 10_000 };

/** Not in the order of their positions, which Linear does not promise. */
const USUAL_STATES = [
  ["In Review", "started", 4],
  ["Duplicate", "duplicate", 0],
  ["Backlog", "backlog", 0],
  ["Todo", "unstarted", 1],
  ["In Progress", "started", 2],
  ["Done", "completed", 5],
  ["Canceled", "canceled", 6],
];

export class FakeLinear extends FakeService {
  schema = SCHEMA;
  path = "/graphql";
  token = "lin_api_OnlyTheFakeTakesThis";
  oauthToken = "0a1b2c3d-only-the-fake-takes-this";
  /** The most that a page holds, whatever is asked for. */
  pageSize = MOST.page;
  /** Of each query. */
  complexities = [];
  labels = [];
  /** The token is that of `viewer`. */
  guests = new Set(["guest"]);
  #issues = [];
  #teams = new Map();

  get env() {
    return { LINEAR_API_URL: this.url, LINEAR_API_KEY: this.token };
  }

  team(key = "ENG", states = USUAL_STATES) {
    if (!this.#teams.has(key)) {
      const team = { id: randomUUID(), key, count: 0 };
      team.states = states.map(([name, type, position]) => ({ id: randomUUID(), name, type, position, team }));
      this.#teams.set(key, team);
    }
    return this.#teams.get(key);
  }

  add({
    title,
    description = null,
    parent = null,
    after = [],
    labels = [],
    team: key,
    state,
    by = "maintainer",
    ...rest
  }) {
    const team = this.team(key);
    const identifier = `${team.key}-${++team.count}`;
    const issue = {
      ...{ id: randomUUID(), ref: `linear:${identifier}`, identifier, title, description, team, parent, after },
      ...{ priority: 0, archivedAt: null, trashed: null, assignee: null, comments: [], related: [] },
      ...{ creator: this.#user(by), externalUserCreator: null, asksExternalUserRequester: null, botActor: null },
      ...{ integrationSourceType: null, history: [] },
      ...{ createdAt: nextTime(), labels: labels.map((name) => this.label(name)), ...rest },
    };
    this.#issues.push(issue);
    return this.move(issue, state ?? team.states.find(({ type }) => type === "unstarted").name);
  }

  label(name, team = null) {
    const known = this.labels.find((label) => label.name === name && label.team === team);
    return known ?? this.labels[this.labels.push({ id: randomUUID(), name, team }) - 1];
  }

  edit(issue, fields) {
    if (issue.state && fields.state && fields.state !== issue.state)
      this.#record(issue, "maintainer", { fromState: issue.state, toState: fields.state });
    return Object.assign(issue, fields, { updatedAt: nextTime() });
  }

  /** Changes an issue as this person, which its history records. */
  rewrite(issue, fields, by) {
    const [actor, updatedDescription] = [this.#user(by), "description" in fields];
    this.#record(issue, by, {
      ...{ toTitle: fields.title ?? null, updatedDescription },
      descriptionUpdatedBy: updatedDescription && actor ? [actor] : null,
    });
    return this.edit(issue, fields);
  }

  #record(issue, by, change) {
    issue.history.push({
      ...{ createdAt: nextTime(), actor: this.#user(by), botActor: null, fromState: null, toState: null },
      ...{ toTitle: null, updatedDescription: false, descriptionUpdatedBy: null, ...change },
    });
  }

  demote(login) {
    this.guests.add(login);
  }

  /** Null is a deleted account, or an integration. */
  #user(name) {
    const guest = () => this.guests.has(name);
    return name && { displayName: name, isMe: name === "viewer", active: true, guest, app: name.endsWith("[bot]") };
  }

  move(issue, state) {
    return this.edit(issue, { state: issue.team.states.find(({ name }) => name === state) });
  }

  close(issue) {
    return this.move(issue, "Done");
  }

  cancel(issue) {
    return this.move(issue, "Canceled");
  }

  statusOf({ state }) {
    return { completed: "done", canceled: "cancelled" }[state.type] ?? "open";
  }

  comment(issue, body, { login = "maintainer" } = {}) {
    const user = this.#user(login);
    issue.comments.push({ id: randomUUID(), body, createdAt: nextTime(), user, externalUser: null, botActor: null });
  }

  faults = {
    throttle: (milliseconds = 300) => {
      const reset = Date.now() + milliseconds;
      const headers = { "x-ratelimit-requests-remaining": 0, "x-ratelimit-requests-reset": reset };
      return this.throttle(reset, { ...refusal(400, "RATELIMITED", "ratelimited", "Rate limit exceeded"), headers });
    },
    partial: () => {
      const { body } = refusal(200, "INTERNAL_SERVER_ERROR", "internal error", "Internal server error");
      return { body: { ...body, data: { found: pageOf([], { first: 1 }) } } };
    },
  };

  admit({ authorization, fields, isWrite }) {
    if (authorization !== this.token && authorization !== `Bearer ${this.oauthToken}`) {
      return refusal(401, "AUTHENTICATION_ERROR", "authentication error", `Not authenticated (${authorization})`);
    }
    if (isWrite && !this.canWrite) return refusal(400, "FORBIDDEN", "forbidden", "Invalid scope: `write` required");
    if (everyField(fields).some(({ args }) => args.first < 1 || args.first > MOST.page)) {
      return refusal(400, "INVALID_INPUT", "invalid input", "Argument Validation Error");
    }
    this.complexities.push(Math.ceil(complexityOf(fields)));
    if (this.complexities.at(-1) > MOST.complexity)
      return refusal(400, "INPUT_ERROR", "invalid input", "Query too complex");
    if (this.spent === this.allowance) return this.faults.throttle(3_600_000);
    this.spent++;
  }

  reply({ data, errors }) {
    const headers = {
      "x-complexity": this.complexities.at(-1) ?? 0,
      "x-ratelimit-complexity-limit": 1200 * this.allowance,
      "x-ratelimit-requests-limit": this.allowance,
      "x-ratelimit-requests-remaining": this.allowance - this.spent,
    };
    return { status: data === undefined ? 400 : 200, headers, body: { data, errors } };
  }

  root = {
    viewer: () => this.#user("viewer"),
    issue: ({ id }) => this.#view(this.#issue(id)),
    issues: (args) => this.#page(this.#issues, args, (issue) => this.#view(issue)),
    issueLabels: (args) => this.#page(this.labels, args),
    workflowStates: (args) =>
      this.#page(
        [...this.#teams.values()].flatMap(({ states }) => states),
        args,
      ),
    issueUpdate: ({ id, input: { stateId, addedLabelIds = [], removedLabelIds = [] } }) => {
      const issue = this.#issue(id);
      if (issue.archivedAt) throw invalid("An archived issue cannot be changed");
      const usable = this.labels.filter(({ team }) => team === null || team === issue.team);
      const removed = removedLabelIds.map((label) => withId(issue.labels, label));
      const labels = [...issue.labels, ...addedLabelIds.map((label) => withId(usable, label))];
      const state = withId(issue.team.states, stateId);
      this.edit(issue, { state, labels: labels.filter((label) => !removed.includes(label)) });
      return { success: true };
    },
    issueUnarchive: ({ id }) => ({ success: Boolean(this.edit(this.#issue(id), { archivedAt: null })) }),
    issueLabelCreate: ({ input: { name, teamId } }) => {
      const team = withId([...this.#teams.values()], teamId);
      if (this.labels.some((label) => label.name === name && (label.team ?? team) === team))
        throw invalid("Duplicate label name");
      return { success: true, issueLabel: this.label(name, team) };
    },
    commentCreate: ({ input: { issueId, body } }) => {
      this.comment(this.#issue(issueId), body, { login: "viewer" });
      return { success: true };
    },
    commentUpdate: ({ id, input: { body } }) => {
      const own = this.#issues.flatMap(({ comments }) => comments).filter(({ user }) => user?.isMe);
      withId(own, id).body = body;
      return { success: true };
    },
  };

  #issue(name) {
    const issue = this.#issues.find(
      ({ id, identifier, isHidden }) => !isHidden && (id === name || identifier === name),
    );
    if (!issue) throw invalid("Entity not found: Issue");
    return issue;
  }

  /** Newest first, and without what is archived unless that is asked for. */
  #page(items, { first = DEFAULT_PAGE, after, filter = {}, includeArchived }, view?) {
    const shown = items.filter(
      (item) => !item.isHidden && (includeArchived || !item.archivedAt) && matches(item, filter),
    );
    return pageOf(shown.reverse(), { first: Math.min(first, this.pageSize), after }, view);
  }

  #view(issue) {
    this.fetched.add(issue);
    const relation = (type) => (from) => ({ type, archivedAt: from.archivedAt, issue: () => this.#view(from) });
    return {
      ...issue,
      parent: () => issue.parent && this.#view(issue.parent),
      labels: (args) => this.#page(issue.labels, args),
      history: (args) => this.#page(issue.history, args),
      comments: (args) => this.#page(issue.comments, args),
      inverseRelations: (args) =>
        this.#page([...issue.after.map(relation("blocks")), ...issue.related.map(relation("related"))], args),
    };
  }
}

const COMPARATORS = {
  eq: (value, wanted) => value === wanted,
  in: (value, wanted) => wanted.includes(value),
  nin: (value, unwanted) => !unwanted.includes(value),
  some: (values, filter) => values.some((value) => matches(value, filter)),
  eqIgnoreCase: (value, wanted) => value?.toLowerCase() === wanted.toLowerCase(),
};

function matches(value, filter) {
  return Object.entries(filter).every(([key, test]) => COMPARATORS[key]?.(value, test) ?? matches(value?.[key], test));
}

/** A property costs 0.1 and an object 1, and a connection multiplies all within it by its page size. */
function complexityOf(fields) {
  const costOf = ({ args, isLeaf, isConnection, fields: inner }) =>
    isLeaf ? 0.1 : isConnection ? (args.first ?? DEFAULT_PAGE) * complexityOf(inner) : 1 + complexityOf(inner);
  return fields.reduce((sum, field) => sum + costOf(field), 0);
}

function withId(items, id) {
  const item = items.find((each) => each.id === id);
  if (!item) throw invalid("Entity not found");
  return item;
}

function invalid(message) {
  return failure(message, { code: "INPUT_ERROR", type: "invalid input" });
}

function refusal(status, code, type, message) {
  return { status, body: { errors: [{ message, extensions: { code, type } }] } };
}

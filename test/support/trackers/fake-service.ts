import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import {
  buildSchema,
  defaultFieldResolver,
  execute,
  GraphQLError,
  getArgumentValues,
  getNamedType,
  getVariableValues,
  isLeafType,
  parse,
  TypeNameMetaFieldDef,
  validate,
} from "graphql";
import { onTestFinished } from "vitest";

export function loadSchema(path) {
  return buildSchema(readFileSync(path, "utf8"), { assumeValid: true, noLocation: true });
}

/**
 * A GraphQL service on loopback, which executes each request against its vendor's schema.
 * A subclass gives `schema`, `path`, `root`, `admit`, `reply` and `faults`.
 */
export class FakeService {
  /** Each with its `operation`, `variables`, `isWrite` and time `at`. */
  requests = [];
  /** The issues of which any field has been asked for. */
  fetched = new Set();
  /** Until then every request is throttled, and counted in `impatient`. */
  throttledUntil = 0;
  impatient = 0;
  canWrite = true;
  /** GitHub's points or Linear's requests, an hour. Polling slows to suit it, so it is ample unless a test says. */
  allowance = 1e9;
  spent = 0;
  #rules = [];

  async start() {
    const server = createServer((request, response) => this.#serve(request, response)).listen(0, "127.0.0.1");
    await once(server, "listening");
    this.url = `http://127.0.0.1:${server.address().port}`;
    onTestFinished(() => server.close().closeAllConnections());
    return this;
  }

  get writes() {
    return this.requests.filter(({ isWrite }) => isWrite);
  }

  /**
   * Meets the requests that `when` picks with a fault: `502`, `drop` (before the request is carried out), `lose` (after),
   * `cut` (half an answer), or one of the service's own. A function is called instead. Returns the way to end it.
   */
  inject(fault, { when = () => true, times = 1 } = {}) {
    const rule = { fault, when, times };
    this.#rules.push(rule);
    return () => Object.assign(rule, { times: 0 });
  }

  async #serve(incoming, response) {
    if (incoming.method === "GET") return this.get(incoming, response);
    const { query, variables = {} } = await json(incoming);
    const { document, errors } = prepared(this.schema, query);
    const [{ name, operation }] = document.definitions;
    const request = { operation: name.value, isWrite: operation === "mutation", variables, at: Date.now() };
    this.requests.push(request);
    const rule = this.#rules.find(({ when, times }) => times > 0 && when(request));
    if (rule) rule.times--;
    const fault = typeof rule?.fault === "function" ? void rule.fault() : rule?.fault;

    if (fault === "drop") return response.destroy();
    if (fault === "502") return response.writeHead(502).end("<html><h1>Bad gateway</h1></html>");
    if (incoming.url !== this.path) return response.writeHead(404).end();
    const {
      status = 200,
      headers = {},
      body,
    } = this.faults[fault]?.() ?? this.#answer(incoming, document, errors, request);
    if (fault === "lose") return response.destroy();
    const text = JSON.stringify(body);
    response.writeHead(status, { "content-type": "application/json", ...headers });
    if (fault === "cut") response.write(text.slice(0, text.length / 2), () => response.destroy());
    else response.end(text);
  }

  #answer({ headers }, document, invalid, request) {
    const { schema, root: rootValue } = this;
    if (Date.now() < this.throttledUntil) {
      this.impatient++;
      return this.throttling;
    }
    const [definition] = document.definitions;
    const { coerced, errors = invalid } = getVariableValues(schema, definition.variableDefinitions, request.variables);
    if (errors.length > 0) return this.reply({ errors });
    const fields = fieldsOf(schema, definition, schema.getRootType(definition.operation), coerced);
    const refusal = this.admit({ ...request, authorization: headers.authorization, fields });
    return (
      refusal ?? this.reply(execute({ schema, document, rootValue, variableValues: request.variables, fieldResolver }))
    );
  }

  /** Gives this answer to every request for a while. */
  throttle(until, answer) {
    this.throttledUntil = until;
    this.throttling = answer;
    return answer;
  }
}

const documents = new Map();

/** Validating takes far longer than executing, and a few queries are sent thousands of times. */
function prepared(schema, query) {
  const known = documents.get(schema) ?? documents.set(schema, new Map()).get(schema);
  if (!known.has(query)) {
    const document = parse(query);
    known.set(query, { document, errors: validate(schema, document) });
  }
  return known.get(query);
}

/** A field that the fake does not know must not pass for null. */
function fieldResolver(source, args, context, info) {
  if (!(info.fieldName in source)) throw new Error(`The fake has no ${info.parentType}.${info.fieldName}.`);
  return defaultFieldResolver(source, args, context, info);
}

/** What a query asks for, as a tree that can be priced before it is executed. */
function fieldsOf(schema, { selectionSet }, type, variables) {
  return (selectionSet?.selections ?? []).flatMap((node) => {
    if (node.typeCondition) return fieldsOf(schema, node, schema.getType(node.typeCondition.name.value), variables);
    const field = node.name.value === "__typename" ? TypeNameMetaFieldDef : type.getFields()[node.name.value];
    const inner = getNamedType(field.type);
    return {
      name: field.name,
      args: getArgumentValues(field, node, variables),
      isLeaf: isLeafType(inner),
      isConnection: inner.name.endsWith("Connection"),
      fields: fieldsOf(schema, node, inner, variables),
    };
  });
}

export function everyField(fields) {
  return fields.flatMap((field) => [field, ...everyField(field.fields)]);
}

/** One page of a connection, whose cursors are opaque. */
export function pageOf(items, { first, after }, view = (item) => item) {
  const from = after ? Number(atob(after)) : 0;
  const to = Math.min(items.length, from + first);
  return {
    totalCount: items.length,
    nodes: items.slice(from, to).map(view),
    pageInfo: { hasNextPage: to < items.length, endCursor: to > from ? btoa(`${to}`) : null },
  };
}

export function failure(message, extensions) {
  return new GraphQLError(message, { extensions });
}

let seconds = 0;

/** A time that is later at each call. */
export function nextTime() {
  return new Date(Date.UTC(2026, 0, 1, 0, 0, seconds++)).toISOString();
}

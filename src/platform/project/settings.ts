import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import * as z from "zod/mini";
import { parseDuration } from "../../model/duration.ts";
import { CoppiceError, hasCode, messageOf } from "../../model/errors.ts";
import { STATUSES } from "../../model/task.ts";
import { decodeText } from "../../model/text.ts";
import { foldWord } from "../../model/vocabulary.ts";
import { faultAt, parseYamlMap } from "../store/front-matter.ts";
import { SETTINGS_FILE } from "./paths.ts";

/** Of the settings file and the task files beside it. */
export const FORMAT_VERSION = 1;

const text = z.string("expected text").check(z.trim(), z.minLength(1, "expected text"));
/** YAML reads the command `true` as a boolean. */
const command = z.pipe(
  z.transform((value) => (typeof value === "boolean" ? `${value}` : value)),
  text,
);
const duration = z.pipe(z.coerce.string(), z.transform(parseDuration));
const texts = z.pipe(
  z.transform((value) => [value].flat()),
  z.array(text),
);
const whole = (least: number, most: number) => {
  const error = `expected a whole number from ${least} to ${most}`;
  return z.pipe(
    z.transform((value) => (typeof value === "string" && value.trim() ? Number(value) : value)),
    z.int(error).check(z.gte(least, error), z.lte(most, error)),
  );
};
const innerPath = z
  .pipe(
    text,
    z.transform((path) => posix.normalize(path.replaceAll("\\", "/")).replace(/\/$/, "")),
  )
  .check(z.refine((path) => !/^(\/|\.{0,2}$|\.\.\/|\.git(\/|$))/i.test(path), "expected a path inside the repository"));
const oneOf = <const T extends string>(...values: T[]) =>
  z.pipe(z.coerce.string().check(z.toLowerCase()), z.enum(values, `expected one of: ${values.join(", ")}`));

const agentDefinition = z.union(
  [
    z.strictObject({ command: texts, env: z.optional(z.record(z.string(), z.coerce.string())) }),
    z.strictObject({ exec: command }),
  ],
  "an agent is { command: [program, arguments…] } or { exec: shell command }",
);
const agentChoice = z.strictObject({ agent: z.optional(text), model: z.optional(text) }, "expected { agent, model }");

const hosts = z.pipe(
  texts,
  z.array(
    z
      .string()
      .check(
        z.toLowerCase(),
        z.regex(
          /^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d{1,5})?$/,
          "expected a host, such as example.com, *.example.com or localhost:5432",
        ),
      ),
  ),
);
const allowances = z.strictObject(
  { write: z._default(texts, []), read: z._default(texts, []), network: z.optional(hosts) },
  "expected off, or some of { write, read, network }",
);
/** Null when it is off. */
const sandbox = z.pipe(
  z.transform((value) => (/^(off|false)$/i.test(`${value}`) ? null : /^(on|true)$/i.test(`${value}`) ? {} : value)),
  z.nullable(allowances),
);

const MINUTE = 60_000;

/** Documented in docs/settings.md. Durations become milliseconds. */
const SETTINGS = z.object({
  version: z._default(whole(1, 1000), FORMAT_VERSION),
  tasks: z._default(innerPath, ".coppice/tasks"),
  lease: z._default(duration, 30 * MINUTE),
  coverage: z.optional(innerPath),

  agent: z.optional(text),
  model: z.optional(text),
  agents: z._default(z.record(z.string(), agentDefinition, "expected names with definitions"), {}),
  labels: z._default(z.record(z.string(), agentChoice, "expected labels, each with { agent, model }"), {}),
  permissions: z._default(oneOf("worktree", "all", "read-only"), "worktree"),
  timeout: z._default(duration, 60 * MINUTE),
  idleTimeout: z._default(duration, 15 * MINUTE),
  fallback: z._default(texts, []),
  escalate: z._default(agentChoice, {}),
  sandbox: z._default(sandbox, { write: [], read: [] }),
  passEnv: z._default(texts, []),

  verify: z.optional(command),
  verifyTimeout: z._default(duration, 30 * MINUTE),
  setup: z.optional(command),
  setupInputs: z._default(texts, []),
  protect: z._default(texts, []),
  flakyRetries: z._default(whole(0, 10), 1),
  copy: z._default(z.pipe(texts, z.array(innerPath)), []),
  worktrees: z.optional(text),
  commitSubject: z.optional(text),
  notify: z.optional(command),
  landingWait: z._default(duration, MINUTE / 2),
  avoidOverlap: z._default(z.boolean("expected true or false"), true),
  jobs: z.optional(whole(1, 1000)),
  weight: z._default(whole(1, 10), 1),
  retries: z._default(whole(0, 100), 2),
  maxAddedTasks: z._default(whole(0, 100_000), 50),
  backoff: z._default(duration, MINUTE / 2),
  reviewer: z._default(agentChoice, {}),
  reviewRounds: z._default(whole(0, 100), 2),

  maxSessions: z._default(whole(0, 1000), 5),
  maxSessionDepth: z._default(whole(1, 10), 2),
  forkTokens: z._default(whole(1, 2_000_000), 100_000),
  forkResultCharacters: z._default(whole(0, 1_000_000), 1500),

  poll: z._default(duration, MINUTE / 2),
  maxPullRequests: z._default(whole(1, 1000), 10),
  pullRequestRounds: z._default(whole(0, 100), 5),
  linearStates: z._default(
    z.partialRecord(z.enum(STATUSES), text, `expected some of ${STATUSES.join(", ")}, each with a state's name`),
    {},
  ),
  queueName: z.optional(text),
});

export type Settings = z.infer<typeof SETTINGS>;

export interface SettingsReport {
  /** With defaults in place of whatever could not be read. */
  settings: Settings;
  errors: string[];
  warnings: string[];
}

const KEYS = new Map(Object.entries(SETTINGS.shape).map(([key, schema]) => [foldWord(key), { key, schema }]));

/** Reads what it can, and names each line that it cannot. Only a newer format is refused. */
export function readSettings(root: string): SettingsReport {
  const path = join(root, SETTINGS_FILE);
  const report: SettingsReport = { settings: SETTINGS.parse({}), errors: [], warnings: [] };
  try {
    if (existsSync(path)) readEntries(decodeText(readFileSync(path), SETTINGS_FILE), report);
  } catch (error) {
    if (!hasCode(error, "invalid_input")) throw error;
    report.errors.push(messageOf(error));
  }
  if (report.settings.version > FORMAT_VERSION) {
    throw new CoppiceError("newer_version", `${SETTINGS_FILE} is for a newer Coppice. Upgrade to open this project.`);
  }
  return report;
}

/** For work that must not go ahead on a guess: a run that lost its `verify` would land unchecked changes. */
export function requireSettings(root: string, flags: Partial<Settings> = {}): Settings {
  const { settings, errors } = readSettings(root);
  if (errors.length > 0) throw new CoppiceError("invalid_input", `Fix the settings first. ${errors.join("; ")}`);
  if (/^(off|false|0)$/i.test(process.env.COPPICE_SANDBOX?.trim() ?? "")) settings.sandbox = null;
  return { ...settings, ...Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined)) };
}

function readEntries(source: string, report: SettingsReport): void {
  const { document, items } = parseYamlMap(source, SETTINGS_FILE);
  const seen = new Set<string>();
  for (const { key: keyNode, value } of items) {
    const fault = (problem: string) =>
      faultAt(SETTINGS_FILE, source, keyNode.range[0], `${keyNode}: ${problem}`).message;
    const setting = KEYS.get(foldWord(String(keyNode)));
    if (!setting) {
      report.warnings.push(fault("no such setting, so it is ignored"));
      continue;
    }
    try {
      if (seen.has(setting.key)) throw new Error("it is given twice");
      seen.add(setting.key);
      const given = value?.toJS(document) ?? undefined;
      const { data, error } = z.safeParse(setting.schema, given);
      if (error)
        report.errors.push(fault(error.issues.map((issue) => [...issue.path, issue.message].join(": ")).join("; ")));
      else Object.assign(report.settings, { [setting.key]: data });
    } catch (error) {
      report.errors.push(fault(messageOf(error)));
    }
  }
}

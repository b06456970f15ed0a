import { CoppiceError } from "../../model/errors.ts";

const FORMATS = ["github", "linear", "tk"] as const;
type TrackerFormat = (typeof FORMATS)[number];

/** Marks the source of a run that delivers a pull request, so that whoever reports on its work later knows it too. */
const FOR_PULL_REQUEST = "+pr";

interface TaskSource {
  format: TrackerFormat;
  /** The root, as its tracker names it: `acme/app#12`, `ENG-12` or a ticket's id. */
  name: string | undefined;
  /** Finished issues stay open, for a pull request to close. */
  closesOnMerge: boolean;
}

/** A task's id is the source that has it as the root, which makes it unique across trackers. */
export function idIn(format: TrackerFormat, name: string): string {
  return `${format}:${name}`;
}

export function nameIn(id: string): string {
  return id.slice(id.indexOf(":") + 1);
}

export function isTrackerId(id: string): boolean {
  return FORMATS.some((format) => id.startsWith(`${format}:`));
}

export function isHostedId(id: string): boolean {
  return isTrackerId(id) && !id.startsWith("tk:");
}

/** Only a hosted tracker can leave the closing of its issues to a pull request. */
export function forPullRequest(source: string): string {
  return isHostedId(source) && !source.endsWith(FOR_PULL_REQUEST) ? `${source}${FOR_PULL_REQUEST}` : source;
}

/** Reads `--from`. A `root` that is given beside it takes the place of its own, and may be short: `13` for `acme/app#13`. */
export function parseSource(from: string, root?: string): TaskSource {
  const closesOnMerge = from.endsWith(FOR_PULL_REQUEST);
  const text = withoutAddress((closesOnMerge ? from.slice(0, -FOR_PULL_REQUEST.length) : from).trim());
  const [, word = "", own] = /^(\w+)(?::\s*(.+))?$/.exec(text) ?? [];
  const format = FORMATS.find((known) => known === word.toLowerCase());
  const name = format && (root === undefined ? own : inFull(format, withoutAddress(root.trim()), own));
  if (format && SHAPES[format].test(name ?? "")) return { format, name, closesOnMerge };
  const given = root === undefined ? `"${from}"` : `"${root}" in "${from}"`;
  const why = format && format !== "tk" ? ": a tree has one issue as its root" : "";
  throw new CoppiceError(
    "usage",
    `${given} is not a source of tasks${why}. Use github:OWNER/REPO#N, linear:TEAM-N, tk or tk:ID.`,
  );
}

const SHAPES: Record<TrackerFormat, RegExp> = {
  github: /^[\w.-]+\/[\w.-]+#[1-9]\d{0,8}$/,
  linear: /^\w+-\d+$/,
  tk: /^[^\s/]*$/,
};

/** An issue's address, as copied from a browser, only names the issue. It never chooses the server. */
function withoutAddress(text: string): string {
  return text
    .replace(/^(?:https?:\/\/)?linear\.app\/[^/]+\/issue\/(\w+-\d+).*/, "linear:$1")
    .replace(/^(?:https?:\/\/)?(?:www\.)?github\.com\/([^/]+\/[^/]+)\/issues\/(\d+).*/, "github:$1#$2");
}

function inFull(format: TrackerFormat, reference: string, beside = ""): string {
  const name = reference.startsWith(`${format}:`) ? nameIn(reference) : reference;
  const number = format === "tk" ? undefined : /^#?(\d+)$/.exec(name)?.[1];
  return number === undefined ? name : beside.replace(/\d+$/, number);
}

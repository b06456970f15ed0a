import type { IssueText, Tracker } from "../../model/tracker.ts";
import type { Workspace } from "../../platform/project/workspace.ts";

/** What `--from` names within one tracker. With neither, it is all that the tracker has. */
export interface Reference {
  /** One task, as its tracker names it: `acme/app#12`, `ENG-12` or a ticket's id. */
  name?: string | undefined;
  /** A repository or a team, whose tasks are chosen by label. */
  area?: string | undefined;
}

export interface Opening extends Reference {
  labels: string[];
  /** Finished issues stay open, for a pull request to close. */
  closesOnMerge: boolean;
  /** A caller that can be interrupted gives this, and a hosted tracker then waits out rate limits for it. */
  signal: AbortSignal | undefined;
}

export interface Opened {
  tracker: Tracker & {
    /** Only where outsiders can write. Gives an issue's text, and with the digest of that text allows it to be run. */
    allow?(id: string, digest: string | undefined): Promise<IssueText>;
  };
  root: string | null;
  /** Where in the repository it keeps its tasks, if that is not Coppice's own folder. Agents' edits there do not land. */
  folder?: string | undefined;
}

/** All that Coppice knows of one tracker. Every command loads these, so `open` imports the rest. */
export interface Adapter {
  /** Begins its sources and its tasks' ids. */
  format: string;
  /** The ways of writing a source, for messages. */
  forms: string[];
  /** It is a service, reached with the user's own login. */
  isHosted: boolean;
  /** The variables that hold its logins. No agent or check is given them. */
  secretVariables?: RegExp;
  /** Those of them that the user's own tools need, and that the `notify` command and downloads of packages are given. */
  toolVariables?: string[];
  /** Finds a task's name in its address, as copied from a browser. An address never chooses the server. */
  nameAt?(address: string): string | undefined;
  /** Reads what follows the colon, which may be short for a task `beside` another: `13` for `acme/app#13`. */
  parse(text: string, beside?: string): Reference | undefined;
  /** Finds the task that a person means by a name. The default is the one whose name it is, in any case. */
  match?(ids: string[], name: string): string | undefined;
  open(workspace: Workspace, opening: Opening): Promise<Opened>;
}

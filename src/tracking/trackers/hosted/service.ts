import type { Note, Status, Task } from "../../../model/task.ts";
import type { GraphqlClient } from "./client.ts";

/** An issue as a tree needs it. Services link issues by keys of their own, which never change. */
export interface Issue {
  key: string;
  parentKey: string | null;
  blockerKeys: string[];
  heldByOther: boolean;
  /** Done, but left open for a pull request to close. */
  awaitsMerge: boolean;
  /** Closed as done, with a label that it had while unfinished. */
  isUnsettled?: boolean;
  /** Those without write access who wrote or edited its title or description. */
  outsiders: string[];
  task: Omit<Task, "parent" | "dependsOn">;
}

export interface Discussion {
  description: string;
  reopenedAt?: string | undefined;
  /** Oldest first, and only from those with write access and from this token. */
  comments: Comment[];
}

export interface Comment extends Note {
  key: string;
  /** Whether this token may rewrite it. */
  editable: boolean;
  /** All of it is by people with write access. */
  isByWriter: boolean;
}

/** What differs between GitHub and Linear. Each list is whole, or the call rejects. */
export interface Service<I extends Issue, Detail extends I & Discussion> {
  readonly client: GraphqlClient;
  /** By the name that people use, such as `ENG-12`. */
  find(name: string): Promise<Detail>;
  load(keys: string[]): Promise<I[]>;
  childrenOf(parents: I[]): Promise<I[]>;
  /** The unfinished issues of a repository or team that have this label, oldest first. Rejects if there is no such label. */
  labelled(area: string, label: string): Promise<I[]>;
  /** The issues of a repository that are unsettled and have any of these labels. */
  unsettled?(area: string, labels: string[]): Promise<I[]>;
  /** Sends only what differs, so it also completes a change that was cut short. */
  setStatus(issue: Detail, status: Status, awaitsMerge: boolean): Promise<void>;
  /** Adds a comment, or rewrites the one with this key. */
  saveComment(issue: Detail, text: string, key?: string): Promise<void>;
  /** Whether this token is that of a person with write access. */
  isWriter(issue: Detail): Promise<boolean>;
  /** Given the top issues and then all under them, says which issues are work for this repository. The default is all. */
  localTo?(tree: I[]): (issue: I) => boolean;
}

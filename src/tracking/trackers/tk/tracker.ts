import { chmodSync, realpathSync, statSync } from "node:fs";
import { relative } from "node:path";
import { CoppiceError } from "../../../model/errors.ts";
import { isoTime, type Status, type Task } from "../../../model/task.ts";
import type { TaskBrief, TaskTree, Tracker } from "../../../model/tracker.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { replaceFile } from "../../../platform/store/disk.ts";
import { idIn } from "../ids.ts";
import { allowedStatus } from "../moves.ts";
import { treeWithin, withProjects } from "../tree.ts";
import { kindIn, priorityIn } from "../words.ts";
import { type TicketFile, TicketFolder } from "./folder.ts";
import { matchTicketId } from "./ids.ts";
import { dataOf, isOurs, resolutionOf, standingOf, withData, withQuotedNote, withStatus } from "./state.ts";
import { fieldOf } from "./ticket.ts";

/** The files of `.tickets/`, read and written in place. */
export class TkTracker implements Tracker {
  readonly #workspace: Workspace;
  readonly #folder: TicketFolder;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.#folder = new TicketFolder(workspace);
  }

  get folderInRepository(): string {
    return relative(this.#workspace.repository.checkout, this.#folder.path);
  }

  /** The id of the ticket that has this id, or this part of one. */
  find(name: string): string {
    const id = matchTicketId([...this.#files().keys()], name);
    if (id === undefined) throw new CoppiceError("not_found", `${this.#folder.path} has no ticket ${name}.`);
    return id;
  }

  async getTaskTree(root: string | null): Promise<TaskTree> {
    return treeWithin(withProjects(this.#tasks()), root);
  }

  async getTask(id: string): Promise<TaskBrief> {
    const { ticket } = this.#file(id);
    const choices = ["agent", "model"].map((key) => [key, fieldOf(ticket, key)]).filter(([, value]) => value);
    return {
      id,
      title: ticket.title,
      description: ticket.description,
      ...standingOf(ticket),
      resolution: resolutionOf(ticket),
      notes: ticket.notes.filter((note) => !isOurs(note)).map((note) => ({ ...note, author: "tk" })),
      anchors: [],
      data: { ...Object.fromEntries(choices), ...dataOf(ticket) },
    };
  }

  async setTaskStatus(id: string, status: Status, message?: string): Promise<void> {
    this.#edit(id, ({ text, ticket }) => {
      const standing = standingOf(ticket);
      const children = status === "done" ? this.#tasks().filter(({ parent }) => parent === id) : [];
      const to = allowedStatus({ id, ...standing }, status, children);
      return to === standing.status ? text : withStatus(text, to, message);
    });
  }

  async takeBack(id: string, why: string): Promise<void> {
    this.#edit(id, ({ text, ticket }) =>
      standingOf(ticket).status === "done" ? withStatus(text, "blocked", why) : text,
    );
  }

  ask(id: string, question: string): Promise<void> {
    return this.setTaskStatus(id, "blocked", question);
  }

  async addNote(id: string, note: string): Promise<void> {
    this.#edit(id, ({ text }) => withQuotedNote(text, note));
  }

  async setTaskData(id: string, data: Record<string, string>): Promise<void> {
    this.#edit(id, ({ text, ticket }) => withData(text, { ...dataOf(ticket), ...data }));
  }

  /** The database's write lock serves for the tickets too: writers wait their turn, and a dead one cannot keep it. */
  #edit(id: string, change: (file: TicketFile) => string): void {
    this.#workspace.db.transaction(() => {
      const file = this.#folder.read(this.#file(id).path);
      if (!file) throw gone(id);
      const text = change(file);
      if (text === file.text) return;
      const { mode } = statSync(file.path);
      replaceFile(realpathSync(file.path), text);
      chmodSync(file.path, mode);
    });
  }

  #file(id: string): TicketFile {
    const file = this.#files().get(id);
    if (!file) throw gone(id);
    return file;
  }

  #files(): Map<string, TicketFile> {
    const files = new Map<string, TicketFile>();
    for (const file of this.#folder.all()) {
      const id = idIn("tk", file.ticket.id);
      const twin = files.get(id);
      if (twin) throw new CoppiceError("ambiguous", `${twin.name} and ${file.name} have the same id. Change one.`);
      files.set(id, file);
    }
    return files;
  }

  #tasks(): Task[] {
    const files = [...this.#files()];
    const spellings = new Map(files.map(([id]) => [id.toLowerCase(), id]));
    const linkTo = (name: string) => spellings.get(idIn("tk", name).toLowerCase()) ?? idIn("tk", name);
    return files.map(([id, file]) => taskOf(id, file, linkTo));
  }
}

function taskOf(id: string, { ticket, name, modifiedAt }: TicketFile, linkTo: (name: string) => string): Task {
  const field = (key: string) => fieldOf(ticket, key);
  const list = (key: string) => [ticket.fields[key] ?? []].flat();
  return {
    id,
    title: ticket.title,
    kind: kindIn([field("type")]),
    status: standingOf(ticket).status,
    priority: priorityIn([field("priority")]),
    labels: list("tags"),
    parent: field("parent") ? linkTo(field("parent")) : null,
    dependsOn: list("deps").map(linkTo),
    assignee: field("assignee") || null,
    file: name,
    source: { format: "tk", id: ticket.id },
    createdAt: isoTime(Date.parse(field("created")) || modifiedAt),
    updatedAt: isoTime(modifiedAt),
  };
}

function gone(id: string): CoppiceError {
  return new CoppiceError("not_found", `The ticket ${id} is gone.`);
}

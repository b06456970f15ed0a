import { keepHead } from "../../model/text.ts";
import { COPPICE_FOLDER } from "../../platform/project/paths.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { secretRemover } from "../../platform/secrets/secrets.ts";
import { originOf } from "../../tracking/importers/origin.ts";
import type { JobDocument } from "./executor.ts";

/** In a worktree. What is put there is no part of the work. */
export const DOCUMENTS_FOLDER = `${COPPICE_FOLDER}/documents`;

/** The files that go with one prompt: its plan's documents, and the whole of whatever is too long for it. */
export class Handout {
  readonly #workspace: Workspace;
  readonly #documents = new Map<string, JobDocument>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** The text, or as much as fits and where to read the rest. */
  fit(text: string, limit: number, name: string): string {
    return text.length <= limit ? text : `${keepHead(text, limit)}\n${this.attach(text, name)}`;
  }

  /** Gives the sentence that says where the text is. */
  attach(text: string, name: string): string {
    const path = `${DOCUMENTS_FOLDER}/${name.replace(/[^\w.-]/g, "_")}`;
    this.#documents.set(path, { path, text });
    return `Read all of it in \`${path}\`.`;
  }

  /** Adds the documents of the first of these tasks that was imported, and says where that came from. */
  async addPlanOf(nearestFirst: string[]): Promise<string | undefined> {
    for (const task of nearestFirst) {
      const origin = originOf(this.#workspace, task);
      if (!origin) continue;
      const { path, id, documents } = origin;
      const texts = documents.flatMap(({ text }) => text ?? []);
      const remove = texts.length > 0 ? await secretRemover(this.#workspace.root, texts) : String;
      for (const { path, text } of documents)
        this.#documents.set(path, { path, text: text && remove(text), isOfPlan: true });
      return `${task} was imported from \`${path}\`${id === undefined ? "" : `, where it is ${id}`}.`;
    }
    return undefined;
  }

  get documents(): JobDocument[] {
    return [...this.#documents.values()];
  }
}

import { readdirSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { CoppiceError, hasCode, messageOf } from "../../../model/errors.ts";
import { LIMITS } from "../../../model/limits.ts";
import { decodeText } from "../../../model/text.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { recordable, stampOf } from "../../../platform/store/disk.ts";
import { findFrontMatter, withNewlines } from "../../../platform/store/front-matter.ts";
import { readBounded } from "../../../platform/store/read-bounded.ts";
import { readTicket, type Ticket } from "./ticket.ts";

export interface TicketFile {
  path: string;
  /** Relative to the project's root. */
  name: string;
  text: string;
  ticket: Ticket;
  modifiedAt: number;
  stamp: string;
}

/** tk's folder: `TICKETS_DIR`, or the nearest `.tickets` upwards. A file is parsed again only when it has changed. */
export class TicketFolder {
  readonly path: string;
  readonly #workspace: Workspace;
  readonly #known = new Map<string, TicketFile>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.path = locate(workspace);
  }

  /** A ticket that cannot be read could be anywhere in the tree, so it is an error, unless it was read before it broke. */
  all(): TicketFile[] {
    const names = readdirSync(this.path).filter((name) => /^[^.].*\.md$/i.test(name));
    return names.sort().flatMap((name) => {
      const path = join(this.path, name);
      try {
        return this.read(path) ?? [];
      } catch (error) {
        const earlier = this.#known.get(path);
        if (!earlier || !hasCode(error, "invalid_input")) throw error;
        this.#workspace.warn(messageOf(error));
        return earlier;
      }
    });
  }

  /** Undefined if it is gone, or is no ticket. */
  read(path: string): TicketFile | undefined {
    const stamp = stampOf(path);
    const known = this.#known.get(path);
    if (!stamp || stamp.value === known?.stamp) return stamp && known;
    const name = relative(this.#workspace.root, path);
    const text = decodeText(readBounded(path, name, LIMITS.taskFileBytes), name, { keepBom: true });
    if (!known && !findFrontMatter(withNewlines(text), name)) {
      this.#workspace.warn(`${name} does not start with front matter, so it is not taken as a ticket.`);
      return undefined;
    }
    const ticket = readTicket(text, name);
    const file = { path, name, text, ticket, modifiedAt: stamp.modifiedAt, stamp: recordable(stamp) };
    this.#known.set(path, file);
    return file;
  }
}

function locate({ cwd }: Workspace): string {
  const named = process.env.TICKETS_DIR;
  const places = [resolve(cwd, named || ".tickets")];
  for (let folder = cwd; !named && folder !== dirname(folder); folder = dirname(folder)) {
    places.push(join(dirname(folder), ".tickets"));
  }
  const found = places.find((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  if (found !== undefined) return found;
  throw new CoppiceError(
    "not_found",
    named
      ? `TICKETS_DIR is ${named}, which is not a folder.`
      : `There is no .tickets folder in ${cwd} or above it. Set TICKETS_DIR if it is elsewhere.`,
  );
}

import { hasCode } from "../../../model/errors.ts";
import type { GraphqlClient } from "../hosted/client.ts";
import { inBatches } from "../hosted/pages.ts";
import { type Actor, type Authored, type Collaborators, type GitHubRepositoryNode, permissionsOf } from "./queries.ts";

/** Triage and moderation let a person label and edit issues, but not push. */
const WRITING = ["WRITE", "MAINTAIN", "ADMIN"];
const LOGINS_AT_ONCE = 50;
/** A run that watches a tree may outlast somebody's access. */
const GOOD_FOR_MS = 10 * 60_000;

export function viewerWrites({ viewerPermission }: GitHubRepositoryNode): boolean {
  return WRITING.includes(viewerPermission ?? "");
}

/** Who may push to a repository. Being a member of its organisation, or a collaborator on it, does not say. */
export class Writers {
  readonly #client: GraphqlClient;
  readonly #warn: (message: string) => void;
  /** By repository and login. */
  readonly #known = new Map<string, { writes: boolean; until: number }>();
  readonly #unlistable = new Set<string>();

  constructor(client: GraphqlClient, warn: (message: string) => void) {
    this.#client = client;
    this.#warn = warn;
  }

  /** Asks about those of these people who are not known yet, for `has` to answer. */
  async learn(repository: GitHubRepositoryNode, actors: (Actor | null)[]): Promise<void> {
    const logins = new Set(actors.flatMap((actor) => (isPerson(actor) ? actor.login : [])));
    const keyOf = (login: string) => `${repository.id} ${login}`;
    const unknown = [...logins].filter((login) => (this.#known.get(keyOf(login))?.until ?? 0) <= Date.now());
    const writers = await inBatches(unknown, LOGINS_AT_ONCE, (batch) => this.#writersAmong(repository, batch));
    for (const login of unknown)
      this.#known.set(keyOf(login), { writes: writers.includes(login), until: Date.now() + GOOD_FOR_MS });
  }

  /** A bot passes on other people's words, and nothing can be said of a deleted account. */
  has(repository: GitHubRepositoryNode, actor: Actor | null, { author, viewerDidAuthor }: Authored): boolean {
    if (!isPerson(actor)) return false;
    if (viewerDidAuthor && actor.login === author?.login && viewerWrites(repository)) return true;
    return this.#known.get(`${repository.id} ${actor.login}`)?.writes ?? false;
  }

  async #writersAmong({ id, nameWithOwner }: GitHubRepositoryNode, logins: string[]): Promise<string[]> {
    const variables = { id, ...Object.fromEntries(logins.map((login, index) => [`login${index}`, login])) };
    try {
      const { node } = await this.#client.read<{ node: Record<string, Collaborators | null> }>(
        permissionsOf(logins.length),
        variables,
      );
      const edges = Object.values(node).flatMap((found) => found?.edges ?? []);
      return edges.flatMap((edge) => (edge && WRITING.includes(edge.permission) ? edge.node.login : []));
    } catch (error) {
      if (!hasCode(error, "unauthorised")) throw error;
      if (!this.#unlistable.has(id))
        this.#warn(
          `This token may not see who can write to ${nameWithOwner}, so what others wrote there counts as from outside. Use the token of someone who can push to it.`,
        );
      this.#unlistable.add(id);
      return [];
    }
  }
}

export function isPerson(actor: Actor | null): actor is Actor {
  return actor?.__typename === "User";
}

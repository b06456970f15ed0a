import type { Caller } from "../../../model/caller.ts";
import { describeEnds } from "../../../model/session.ts";
import type { SessionRecords } from "../host.ts";
import { type Api, type NativeEvent, type SessionInfo, said, speakerOf } from "./api.ts";

export interface Parents extends Pick<SessionRecords, "news"> {
  /** `isBackground` says that the OpenCode session is one of Coppice's. */
  identify(agentSession: string): Promise<{ caller: Caller; isBackground: boolean }>;
}

/** Wakes an idle parent with the news that its child has ended. A busy one gets it with its next tool's result. */
export class Messenger {
  readonly #api: Api;
  readonly #parents: Parents;
  readonly #busy = new Set<string>();
  /** Those that were busy when a child ended, and may go idle without using another tool. */
  readonly #owed = new Set<string>();

  constructor(api: Api, parents: Parents) {
    this.#api = api;
    this.#parents = parents;
  }

  observe({ type, properties: { sessionID, status } = {} }: NativeEvent): void {
    if (type !== "session.status" || sessionID === undefined) return;
    if (status?.type !== "idle") this.#busy.add(sessionID);
    else if (this.#busy.delete(sessionID) && this.#owed.delete(sessionID)) this.tell(sessionID);
  }

  tell(parent: string): void {
    if (this.#busy.has(parent)) this.#owed.add(parent);
    // The parent may have been deleted since.
    else this.#wake(parent).catch(() => {});
  }

  async #wake(parent: string): Promise<void> {
    const { caller, isBackground } = await this.#parents.identify(parent);
    // A background session takes only the turns that it is given, and is told at its next.
    if (isBackground) return;
    const speaker = speakerOf(await this.#api<SessionInfo>("GET", `/session/${parent}`));
    const news = describeEnds(await this.#parents.news(caller.conversation));
    if (news) await this.#api("POST", `/session/${parent}/prompt_async`, { ...speaker, ...said(news) });
  }
}

import { oneAtATime } from "../../model/one-at-a-time.ts";

interface Letter {
  message: string;
  settle(wasRead: boolean): void;
}

/** The messages for one turn. Each reaches the agent while it works if it can, and otherwise when it would stop. */
export class Mailbox {
  readonly #unread: Letter[] = [];
  #steer: ((message: string) => Promise<boolean>) | undefined;
  /** Deliveries take turns, so that messages arrive in order and none is on its way when the turn ends. */
  readonly #inTurn = oneAtATime();
  #isClosed = false;

  steerWith(steer: (message: string) => Promise<boolean>): void {
    this.#steer = steer;
  }

  /** Resolves to false if the turn ended first. */
  send(message: string): Promise<boolean> {
    return new Promise((settle) => void this.#inTurn(() => this.#deliver({ message, settle })));
  }

  /** Sends whatever `fetch` gives, once there is a conversation to take it. */
  collect(fetch: () => Promise<string | undefined>): Promise<void> {
    return this.#inTurn(async () => {
      const message = this.#steer && !this.#isClosed ? await fetch() : undefined;
      if (message !== undefined) await this.#deliver({ message, settle() {} });
    });
  }

  /** What the agent is to be told instead of stopping. With nothing unread, that is the first thing that any of these gives. */
  next(...sources: (() => Promise<string | undefined>)[]): Promise<string | undefined> {
    return this.#inTurn(async () => {
      const letter = this.#unread.shift();
      letter?.settle(true);
      let message = letter?.message;
      for (const source of sources) message ??= await source();
      // Nothing more may be fetched for an agent that is about to stop.
      if (message === undefined) this.#steer = undefined;
      return message;
    });
  }

  close(): void {
    this.#isClosed = true;
    for (const { settle } of this.#unread.splice(0)) settle(false);
  }

  async #deliver(letter: Letter): Promise<void> {
    const isRead =
      !this.#isClosed && this.#unread.length === 0 && (await this.#steer?.(letter.message).catch(() => false));
    if (isRead || this.#isClosed) letter.settle(isRead === true);
    else this.#unread.push(letter);
  }
}

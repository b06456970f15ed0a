/** Wakes one waiter. A ring while nobody waits ends the next wait at once, so none is missed. */
export class Alarm {
  #hasRung = false;
  #wake: (() => void) | undefined;

  get hasRung(): boolean {
    return this.#hasRung;
  }

  ring(): void {
    this.#hasRung = true;
    this.#wake?.();
  }

  /** Returns whether it rang. */
  async wait(limitMs?: number): Promise<boolean> {
    // Always by way of the event loop, so that a loop which keeps ringing cannot starve the rest of the process.
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((wake) => {
      this.#wake = wake;
      if (this.#hasRung) setImmediate(wake);
      else if (limitMs !== undefined) timer = setTimeout(wake, limitMs);
    });
    clearTimeout(timer);
    const hasRung = this.#hasRung;
    this.#hasRung = false;
    return hasRung;
  }
}

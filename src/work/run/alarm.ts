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

  async wait(limitMs: number): Promise<void> {
    // Always by way of a timer, so that a loop which keeps ringing cannot starve the rest of the process.
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((wake) => {
      this.#wake = wake;
      timer = setTimeout(wake, this.#hasRung ? 0 : limitMs);
    });
    clearTimeout(timer);
    this.#hasRung = false;
  }
}

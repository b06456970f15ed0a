/** The end of a stream of text, in bounded memory. It reads as `keepTail` of the whole. */
export class Tail {
  readonly #limit: number;
  #kept = "";
  #length = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(text: string): void {
    this.#length += text.length;
    this.#kept += text;
    if (this.#kept.length > 2 * this.#limit) this.#kept = this.#kept.slice(-this.#limit);
  }

  get text(): string {
    const cut = this.#length - this.#limit;
    return cut > 0 ? `[${cut} earlier characters cut]\n${this.#kept.slice(-this.#limit)}` : this.#kept;
  }
}

/**
 * A task that has lost a race is next to land on the files that it lost on. Other work on them waits for it, and so do
 * tasks that lost after it.
 */
export class Reservations {
  /** By task, earliest first. */
  readonly #paths = new Map<string, string[]>();
  /** The tasks that are on their way. One that is not keeps nobody waiting. */
  #coming = new Set<string>();
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  keep(task: string, paths: string[]): void {
    this.#paths.set(task, [...new Set([...(this.#paths.get(task) ?? []), ...paths])]);
    this.#coming.add(task);
  }

  release(task: string): void {
    this.#paths.delete(task);
  }

  has(task: string): boolean {
    return this.#paths.has(task);
  }

  /** Says which tasks an agent has, or will have as soon as there is a slot. */
  expect(isComing: (task: string) => boolean): void {
    const before = this.#coming;
    this.#coming = new Set([...this.#paths.keys()].filter(isComing));
    if ([...before].some((task) => !this.#coming.has(task))) this.#onChange();
  }

  /** The tasks that are to land on any of these files before this one does. By default, they are the files of its own reservation. */
  before(task: string, paths = this.#paths.get(task) ?? []): string[] {
    const all = [...this.#paths];
    const own = all.findIndex(([holder]) => holder === task);
    return all
      .slice(0, own < 0 ? undefined : own)
      .filter(([holder, kept]) => this.#coming.has(holder) && share(kept, paths))
      .map(([holder]) => holder);
  }
}

export function share(some: string[], others: string[]): boolean {
  return some.some((path) => others.includes(path));
}

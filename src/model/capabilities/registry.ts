import { CoppiceError } from "../errors.ts";

/** What a host can do, by name. Whoever asks for a capability need not know which host provides it. */
export class Registry<Capabilities, Event> {
  readonly #provided: Partial<Capabilities> = Object.create(null);
  readonly #observers = new Set<(event: Event) => void>();

  register<Name extends keyof Capabilities & string>(name: Name, capability: Capabilities[Name]): void {
    if (name in this.#provided) throw new Error(`The capability ${name} is already registered.`);
    this.#provided[name] = capability;
  }

  find<Name extends keyof Capabilities & string>(name: Name): Capabilities[Name] | undefined {
    return this.#provided[name];
  }

  require<Name extends keyof Capabilities & string>(name: Name): Capabilities[Name] {
    const capability = this.find(name);
    if (capability !== undefined) return capability;
    throw new CoppiceError("unavailable", `This host does not provide the capability ${name}. Carry on without it.`);
  }

  /** Returns the way to stop observing. */
  observe(observer: (event: Event) => void): () => void {
    this.#observers.add(observer);
    return () => void this.#observers.delete(observer);
  }

  emit(event: Event): void {
    for (const observer of this.#observers) {
      try {
        observer(event);
      } catch {
        // An observer only watches: its failure is no reason to stop the work, or the other observers.
      }
    }
  }
}

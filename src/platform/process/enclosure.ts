export interface Launch {
  command: string[];
  /** The whole environment. */
  env: Record<string, string>;
}

/** What a sandbox puts around one program. */
export interface Enclosure extends Launch {
  /** If the sandbox may be why it printed these errors, a sentence for each cause with the setting that allows it. */
  explain(output: string): string[];
  /** Call once nothing of the program is left. */
  close(): void;
}

export type Enclose = (launch: Launch) => Promise<Enclosure>;

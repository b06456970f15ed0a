/** Coppice's part of one of an agent's files. Each is given the file's text, which is empty if there is no file. */
export interface FileEdit {
  /** From the checkout's root. */
  path: string;
  /** Changes nothing if Coppice's part is there already. */
  add(text: string): string;
  /** Empty if nothing else is left. */
  remove(text: string): string;
}

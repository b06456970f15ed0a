/** Coppice's part of one of an agent's files. Each is given the file's text, which is empty if there is no file. */
export interface FileEdit {
  /** From the checkout's root. */
  path: string;
  /** Changes nothing if Coppice's part is there already. */
  add(text: string): string;
  remove(text: string): string;
  /** Whether what `remove` left is not worth a file. By default, that is no text. */
  isBare?(text: string): boolean;
}

/** An anchor as it was made. Where its code is now is state, and is never written back here. */
export interface Anchor {
  /** Relative to the repository's root, with forward slashes. A path alone anchors the whole file. */
  path: string;
  /** Qualified, such as `Login.authenticate`. */
  symbol?: string;
  /** Byte offsets; the end is exclusive. */
  span?: [number, number];
  /** `sha256:` and the digest of the anchored text. */
  hash?: string;
  commit?: string;
  /** Finds the code again when `commit` is gone. */
  fingerprint?: string;
}

/** An anchor as it was made. Where its code is now is state, and is never written back here. */
export interface Anchor {
  /** Relative to the repository's root, with forward slashes. A path alone anchors a file, or with a last slash a folder. */
  path: string;
  /** Qualified, such as `Login.authenticate`. */
  symbol?: string;
  /** Byte offsets; the end is exclusive. */
  span?: [number, number];
  /** `sha256:` and the digest of the anchored text. */
  hash?: string;
  commit?: string;
  /** Digests that find the code again in a clone without `commit`. */
  fingerprint?: string;
  /** The id that its symbol had in the Hub when it was bound. */
  node?: string;
}

/** Lines count from 1, and the last is included. */
export interface CodeLocation {
  path: string;
  startLine: number;
  endLine: number;
  /** The symbol that the code is, or lies in. */
  symbol: string | null;
}

export interface FoundAnchor extends CodeLocation {
  /** `fresh` is the same text; `drifted` is found, but changed. */
  state: "fresh" | "drifted";
  /** It is in another file or under another name. Sliding up or down its file is not a move. */
  moved: boolean;
  code: string;
  /** Unified, against the code as it was anchored. Absent when it is fresh, or this clone lacks the original. */
  diff?: string;
}

/** Where an anchor's code is now. `error` says why an anchor's path cannot be read at all. */
export type AnchorLocation = FoundAnchor | { state: "gone"; error?: string } | AmbiguousAnchor;

export interface AmbiguousAnchor {
  state: "ambiguous";
  /** Empty only when history is missing. */
  candidates: CodeLocation[];
  /** This clone lacks the code as it was anchored, or the commits since. */
  historyMissing?: true;
}

export function isFound(location: AnchorLocation): location is FoundAnchor {
  return location.state === "fresh" || location.state === "drifted";
}

export function anchorName({ path, symbol }: Anchor): string {
  return symbol ? `${path}#${symbol}` : path;
}

export function locationName({ path, startLine, endLine, symbol }: CodeLocation): string {
  if (isFolder(path)) return path;
  return `${path}:${startLine}${endLine > startLine ? `-${endLine}` : ""}${symbol ? ` ${symbol}` : ""}`;
}

export function isFolder(path: string): boolean {
  return path.endsWith("/");
}

/** What is known of an anchor that could not be placed. It reads on from the anchor's name. */
export function doubtAbout({ candidates, historyMissing }: AmbiguousAnchor): string {
  const where = candidates.length > 0 ? `may be ${candidates.map(locationName).join(" or ")}` : "may be gone";
  return historyMissing ? `${where}; this clone lacks the history that would settle it` : where;
}

import { rmSync } from "node:fs";
import type { CodeLocation } from "../../../model/anchor.ts";
import { CoppiceError, hasCode } from "../../../model/errors.ts";
import type { Repository } from "../../../platform/git/repository.ts";
import { Database } from "../../../platform/store/database.ts";
import { Coverage } from "./coverage.ts";
import { compareWithIndex, HUB_MIGRATIONS, updateIndex } from "./indexer.ts";
import type { HubNode, IndexedNode } from "./node.ts";
import { hasIndex, indexPathOf } from "./paths.ts";
import { relatedTests } from "./related-tests.ts";

interface IndexSize {
  files: number;
  symbols: number;
}

/** `parsed` and `removed` count the files that this refresh dealt with. */
export type IndexReport = IndexSize & { parsed: number; removed: number };

/** `stale` counts the files added, saved or deleted since the last refresh. */
export type IndexStatus = IndexSize & { stale: number };

export interface HubOptions {
  /** The LCOV report's path from the root. Asked for only when it is needed. */
  coverage(): string | undefined;
  warn(message: string): void;
}

/** Makes an empty index where there is none, or none that opens: it holds nothing that cannot be worked out again. */
export function ensureIndex(repository: Repository): void {
  const path = indexPathOf(repository);
  try {
    new Database(path, HUB_MIGRATIONS).close();
  } catch (error) {
    if (!hasCode(error, "storage", "newer_version")) throw error;
    for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
    new Database(path, HUB_MIGRATIONS).close();
  }
}

/** The index of one working tree's symbols. Its answers are as fresh as the last `refresh`. */
export class Hub {
  readonly #root: string;
  readonly #options: HubOptions;
  readonly #db: Database;
  #coverage: Coverage | null | undefined;

  constructor(repository: Repository, options: HubOptions) {
    if (!hasIndex(repository)) throw new CoppiceError("not_found", 'There is no index here. Run "coppice hub index".');
    this.#root = repository.checkout;
    this.#options = options;
    try {
      this.#db = new Database(indexPathOf(repository), HUB_MIGRATIONS);
    } catch (cause) {
      if (!hasCode(cause, "storage", "newer_version")) throw cause;
      throw new CoppiceError("storage", 'The index does not open. Run "coppice hub index" to rebuild it.', { cause });
    }
  }

  async refresh(wanted: (path: string) => boolean = () => true): Promise<IndexReport> {
    const work = await updateIndex(this.#db, this.#root, wanted);
    return { ...this.#size(), ...work };
  }

  async status(): Promise<IndexStatus> {
    const { suspects, removed } = await compareWithIndex(this.#db, this.#root, () => true);
    return { ...this.#size(), stale: suspects.length + removed.length };
  }

  /** The node of the symbol that some code is, or lies in. */
  nodeAt({ path, symbol, startLine }: CodeLocation): IndexedNode | undefined {
    return this.#nodesWhere("path = ?", path).findLast(
      (node) => node.symbol === symbol && node.startLine <= startLine && startLine <= node.endLine,
    );
  }

  /** By id, by qualified name or, failing that, by the end of one. */
  nodesNamed(name: string, path?: string): IndexedNode[] {
    const mentioning = this.#nodesWhere("instr(nodes, ?)", `${JSON.stringify(name).slice(1, -1)}"`);
    const nodes = mentioning.filter((node) => path === undefined || node.path === path);
    const exact = nodes.filter(({ id, symbol }) => id === name || symbol === name);
    return exact.length > 0 ? exact : nodes.filter(({ symbol }) => symbol.endsWith(`.${name}`));
  }

  /** Adds what other files say of a node. */
  withFacts(node: IndexedNode): HubNode {
    if (this.#coverage === undefined) this.#coverage = this.#readCoverage();
    return {
      ...node,
      lines: node.endLine - node.startLine + 1,
      tests: relatedTests(this.#db, node),
      coverage: this.#coverage?.of(node) ?? null,
    };
  }

  close(): void {
    this.#db.close();
  }

  #nodesWhere(condition: string, value: string): IndexedNode[] {
    const rows = this.#db.column<string>(`SELECT nodes FROM nodes WHERE ${condition} ORDER BY path`, value);
    return rows.flatMap((row): IndexedNode[] => JSON.parse(row));
  }

  #size(): IndexSize {
    return this.#db.json("SELECT json_object('files', count(*), 'symbols', coalesce(sum(symbols), 0)) FROM files");
  }

  #readCoverage(): Coverage | null {
    const report = this.#options.coverage();
    try {
      return report === undefined ? null : new Coverage(this.#root, report);
    } catch (error) {
      if (!(error instanceof CoppiceError)) throw error;
      this.#options.warn(error.message);
      return null;
    }
  }
}

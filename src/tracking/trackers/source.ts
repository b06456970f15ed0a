import { CoppiceError } from "../../model/errors.ts";
import type { Adapter, Reference } from "./adapter.ts";
import { ADAPTERS } from "./adapters.ts";
import { idIn, nameIn } from "./ids.ts";

/** Ends the source of attempts that the first release stored for `--pr`. Their issues are left for that pull request to close. */
const FOR_PULL_REQUEST = "+pr";

interface TaskSource extends Reference {
  adapter: Adapter;
  /** Finished issues stay open, for a pull request to close. */
  closesOnMerge: boolean;
}

export function isTrackerId(id: string): boolean {
  return adapterOf(id) !== undefined;
}

export function isHostedId(id: string): boolean {
  return adapterOf(id)?.isHosted === true;
}

/** Reads `--from`. A `root` that is given beside it takes the place of its own, and may be short: `13` for `acme/app#13`. */
export function parseSource(from: string, root?: string): TaskSource {
  const closesOnMerge = from.endsWith(FOR_PULL_REQUEST);
  const text = withoutAddress(closesOnMerge ? from.slice(0, -FOR_PULL_REQUEST.length) : from);
  const [, word = "", own = ""] = /^(\w+)(?::\s*(.+))?$/.exec(text) ?? [];
  const adapter = ADAPTERS.find(({ format }) => format === word.toLowerCase());
  const reference = adapter && (root === undefined ? adapter.parse(own) : taskBeside(adapter, root, own));
  if (adapter && reference) return { ...reference, adapter, closesOnMerge };
  const given = root === undefined ? `"${from}"` : `"${root}" in "${from}"`;
  const forms = ADAPTERS.flatMap(({ forms }) => forms);
  throw new CoppiceError("usage", `${given} is not a source of tasks. Use one of ${forms.join(", ")}.`);
}

function taskBeside(adapter: Adapter, root: string, beside: string): Reference | undefined {
  const text = withoutAddress(root);
  const reference = adapter.parse(adapterOf(text) === adapter ? nameIn(text) : text, beside);
  return reference?.area === undefined ? reference : undefined;
}

function adapterOf(id: string): Adapter | undefined {
  return ADAPTERS.find(({ format }) => id.startsWith(`${format}:`));
}

function withoutAddress(text: string): string {
  for (const { format, nameAt } of ADAPTERS) {
    const name = nameAt?.(text.trim());
    if (name !== undefined) return idIn(format, name);
  }
  return text.trim();
}

import type { Identity } from "../entries.ts";

/** Keys whose values only gather things that have nothing to do with each other. */
const COLLECTIONS =
  /dependenc(ies|y-groups)$|^(require(s|-dev)?|scripts|features|members|workspaces|packages|sources|catalog|overrides|resolutions|files|include|exclude|ignore|keywords|classifiers|words)$/i;
/** Each key under these is a list of dependencies. */
const DEPENDENCY_GROUPS = /^(optional-dependencies|dependency-groups)$/;

/** Says which of a data file's values are sets. The order of any other array may matter, and so its elements do not stand alone. */
export type IsSet = (path: string[]) => boolean;

export const isCollection: IsSet = (path) =>
  COLLECTIONS.test(path.at(-1) ?? "") || DEPENDENCY_GROUPS.test(path.at(-2) ?? "");

export function keyAt(path: string[], isSet: IsSet): Identity {
  const name = path.at(-1) ?? "";
  return { kind: "key", name, defines: [name], sortsAs: name, gathers: isSet(path) };
}

/** `label` is the element's text if it is a string, or else what its `name` is. */
export function elementAt(path: string[], isSet: IsSet, label: string | undefined, written: string): Identity {
  // A pattern that takes others back depends on its place.
  if (!isSet(path) || label?.startsWith("!")) return { kind: "other", name: label ?? written, defines: [] };
  const isRequirement = path.some((key) => /dependenc|^requires$/i.test(key));
  const name = label === undefined ? written : isRequirement ? requirementName(label) : label;
  return { kind: "item", name, defines: [name], sortsAs: name };
}

/** `Foo_bar[x]>=1` and `foo-bar<3` are two requirements of one package. */
export function requirementName(requirement: string): string {
  const name = /^[a-z\d][\w.-]*(?=$|[\s[<>=!~;@(])/i.exec(requirement)?.[0];
  return name?.toLowerCase().replace(/[_.]/g, "-") ?? requirement;
}

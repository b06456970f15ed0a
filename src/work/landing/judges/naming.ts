import { posix } from "node:path";

const TEST_NAMES = [
  /(^|[._-])(test|spec|cy|e2e)(-d)?\.[cm]?[jt]sx?$|^test-.*\.[cm]?js$/,
  /^test_.*\.(py|rb|c|cc|cpp|cxx|sh|lua|[rR])$|^tests?\.(py|rs|rb|c|cc|cpp|sh)$/,
  /[_.-](test|tests|spec|unittest)\.(py|rb|exs|c|cc|cpp|cxx|sh|bash|dart|lua|clj|erl|zig|ml|jl|cr|rs)$|_test\.go$/,
  /(Tests?|TestCase|Spec|Suite|[a-z]IT)\.(java|kt|scala|groovy|cs|fs|php|swift|hs|m|cpp|ps1)$|^Test[A-Z].*\.(java|kt)$/,
  /\.(bats|feature)$|^test-.*\.sh$/,
];
const TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?|e2e|t|\w+[._-][tT]ests?|\w*Tests|(android|common|jvm)Test)\//;
const FIXTURE_FOLDER = /(^|\/)(_*(test[-_]?)?fixtures?_*|test[-_]?data|__snapshots__|snapshots|goldens?|__mocks__)\//i;
const DEPENDENCY_FOLDER = /(^|\/)(node_modules|vendor|\.coppice)\//;
const CODE =
  /\.([cm]?[jt]sx?|py|go|rs|rb|java|kts?|cs|php|sh|bash|c|cc|cpp|cxx|exs?|swift|scala|dart|lua|clj|hs|erl|pl|t|ml|zig|jl)$/;
/** Their runners take any file of a tests folder, whatever its name. */
const RUN_BY_FOLDER = /\.([cm]?[jt]sx?|rs|sh|bash|t|c|cc|cpp|cxx|cs|swift|kt|scala|hs|clj|erl|pl|ml|zig|jl|lua)$/;
const HELPER = /(^|[/._-])(helpers?|support|utils?|common|setup|lib|mocks?|types)[/._-]/i;

export function isCode(path: string): boolean {
  return CODE.test(path);
}

/** A file that a runner takes for tests, by its language's usual naming. */
export function isTestFile(path: string): boolean {
  if (DEPENDENCY_FOLDER.test(path) || FIXTURE_FOLDER.test(path)) return false;
  return hasTestName(path) || (TEST_FOLDER.test(path) && RUN_BY_FOLDER.test(path) && !HELPER.test(path));
}

export function hasTestName(path: string): boolean {
  const name = posix.basename(path);
  return TEST_NAMES.some((pattern) => pattern.test(name));
}

/** Tests, and the helpers, fixtures and snapshots beside them. */
export function belongsToTests(path: string): boolean {
  if (DEPENDENCY_FOLDER.test(path) || /(^|\/)(readme[^/]*|requirements[^/]*\.txt)$|\.\w+proj$/i.test(path))
    return false;
  if (/(^|\/)specs?\/.*\.md$/.test(path)) return false;
  return isTestFile(path) || TEST_FOLDER.test(path) || FIXTURE_FOLDER.test(path) || /\.(snap|golden)$/.test(path);
}

export function isInTestFolder(path: string): boolean {
  return TEST_FOLDER.test(path) || FIXTURE_FOLDER.test(path);
}

import { defineConfig } from "vitest/config";

/** Each has a folder under `test/`, and needs more than Node and git, or more time. A first test may have to install it. */
const suites = [
  "slow",
  "corpus",
  "agents",
  "package",
  "browser",
  "postgres",
  "upgrade",
  "new-git",
  "projects",
  "sandbox",
];

const common = { testTimeout: 120_000, hookTimeout: 300_000, setupFiles: ["test/support/setup.ts"] };

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      { test: { ...common, name: "core", include: ["src/**/*.test.ts", "test/*.test.ts"] } },
      ...suites.map((name) => ({
        test: { ...common, name, include: [`test/${name}/**/*.test.ts`], testTimeout: 300_000 },
      })),
    ],
  },
});

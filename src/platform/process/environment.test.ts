import { afterEach, expect, test, vi } from "vitest";
import { openClient } from "../../app/client.ts";
import { agentEnvironment } from "./environment.ts";

// It tells which variables are the trackers'.
openClient({});

afterEach(() => vi.unstubAllEnvs());

test.each([
  "GITHUB_TOKEN",
  "GH_TOKEN",
  "GH_ENTERPRISE_TOKEN",
  "GITHUB_ENTERPRISE_TOKEN",
  "GITHUB_PERSONAL_ACCESS_TOKEN",
  "LINEAR_API_KEY",
  "LINEAR_ACCESS_TOKEN",
  "COPPICE_QUEUE_URL",
  "COPPICE_GROUP",
  "PGPASSWORD",
  "GIT_DIR",
  "GIT_INDEX_FILE",
])("%s is withheld unless it is given", (name) => {
  vi.stubEnv(name, "secret");
  expect(agentEnvironment()[name]).toBeUndefined();
  expect(agentEnvironment({ [name]: "given" })[name]).toBe("given");
});

test.each(["ANTHROPIC_API_KEY", "GITHUB_REPOSITORY", "GIT_AUTHOR_NAME"])("%s is passed on", (name) => {
  vi.stubEnv(name, "value");
  expect(agentEnvironment()[name]).toBe("value");
});

import { expect, test } from "vitest";
import { gitRepo } from "../../../../test/support/repo.ts";
import { gitHubServer } from "./connect.ts";
import { repositoriesOf } from "./remotes.ts";

// These only work out addresses. Nothing is sent.
test.each([
  [{}, "https://api.github.com/graphql", "github.com", 1000],
  [{ GITHUB_API_URL: "https://api.github.com/" }, "https://api.github.com/graphql", "github.com", 1000],
  [{ GH_HOST: "acme.ghe.com" }, "https://api.acme.ghe.com/graphql", "acme.ghe.com", 1000],
  [{ GH_HOST: "git.example.com" }, "https://git.example.com/api/graphql", "git.example.com", 0],
  [{ GITHUB_API_URL: "https://git.example.com/api/v3" }, "https://git.example.com/api/graphql", "git.example.com", 0],
  [{ GITHUB_API_URL: "https://git.example.com" }, "https://git.example.com/api/graphql", "git.example.com", 0],
])("%j is the API at %s", (env, url, host, writeGapMs) => {
  expect(gitHubServer(env)).toEqual({ url: new URL(url), host, writeGapMs });
});

test.each(["http://git.example.com", "https://me:secret@git.example.com", "git.example.com"])(
  "%s is not trusted with the token",
  (address) => {
    expect(() => gitHubServer({ GITHUB_API_URL: address })).toThrow(/^GITHUB_API_URL must give an https:\/\/ address/);
  },
);

test("a remote's repository is read from every form of address", async () => {
  const repo = gitRepo();
  const addresses = [
    "git@work:acme/my.app.git",
    "https://example.com/acme/my.app/",
    "ssh://git@example.com:22/acme/my.app",
  ];
  for (const [index, address] of addresses.entries()) repo.git("remote", "add", `r.${index}`, address);
  expect([...(await repositoriesOf(repo.dir))]).toEqual(addresses.map((_, index) => [`r.${index}`, "acme/my.app"]));
});

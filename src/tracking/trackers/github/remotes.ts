import { splitNul, tryGit } from "../../../platform/git/git.ts";

/** `owner/name` by the name of each remote. The host is not looked at, since SSH aliases hide it. */
export async function repositoriesOf(checkout: string): Promise<Map<string, string>> {
  const { stdout } = await tryGit(checkout, ["config", "-z", "--get-regexp", "^remote\\..*\\.url$"]);
  const repositories = new Map<string, string>();
  for (const entry of splitNul(stdout)) {
    const [, remote, repository] = /^remote\.(.+)\.url\n.*[:/]([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(entry) ?? [];
    if (remote && repository && !repositories.has(remote)) repositories.set(remote, repository);
  }
  return repositories;
}

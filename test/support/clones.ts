import { Repo, scratch } from "./repo.ts";
import { openIn } from "./workspace.ts";

/** A project whose remote is a bare repository, and a way to push it and open a fresh clone of that. */
export async function withRemote() {
  const remote = new Repo(scratch());
  remote.git("init", "--bare", "-b", "main");
  const first = await openIn(undefined, "first");
  first.repo.git("remote", "add", "origin", remote.dir);
  const clone = (actor = "second") => {
    first.repo.commit();
    first.repo.git("push", "origin", "main");
    const repo = new Repo(scratch());
    repo.git("clone", remote.dir, ".");
    return openIn(repo, actor);
  };
  return { first, remote, clone };
}

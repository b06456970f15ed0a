import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) });

// Tests must not see the developer's git settings and trackers, or the attempt of a run that is working on Coppice itself.
for (const name of Object.keys(process.env)) {
  if (/^(GIT_|COPPICE_|GH_|GITHUB_|LINEAR_|TICKETS_DIR|NODE_EXTRA_CA_CERTS|FORCE_COLOR)/.test(name))
    delete process.env[name];
}
// npm passes on this project's own setting, which no user's install would have.
delete process.env.npm_config_legacy_peer_deps;
process.env.GIT_CONFIG_GLOBAL = "/dev/null";
process.env.GIT_CONFIG_NOSYSTEM = "1";
process.env.XDG_CACHE_HOME = join(tmpdir(), "coppice-test-cache");
// Most tests need only Node and git, and their agents leave marks outside their worktrees. `test/sandbox/` unsets this.
process.env.COPPICE_SANDBOX = "off";

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { confinedProject, runTask } from "../support/confined.ts";
import { privateRegistry } from "../support/private-registry.ts";
import { BUN, fromNpm, pathWith } from "./tools.ts";

const berry = (settings) => ({
  folder: () => fromNpm("@yarnpkg/cli-dist", "4.19.0"),
  install: "yarn install --no-immutable",
  node: "yarn node",
  files: ({ address }) => ({
    ".yarnrc.yml": `npmRegistryServer: "http:${address}"\nunsafeHttpWhitelist: [127.0.0.1]\n${settings}`,
  }),
});

const MANAGERS = {
  pnpm: { folder: () => fromNpm("pnpm", "10.34.10"), install: "pnpm install" },
  Bun: { folder: () => join(fromNpm(BUN, "1.5.0"), "..", BUN, "bin"), install: "bun install" },
  "Yarn Berry": berry(""),
  "Yarn Berry with no cache but the project's own": berry("enableGlobalCache: false\nenableMirror: false\n"),
};

test.each(Object.keys(MANAGERS))("%s gives an agent the private packages, and not the login", async (name) => {
  const { folder, install, node = "node", files } = MANAGERS[name];
  const registry = await privateRegistry();
  const { repo, home } = confinedProject(
    {},
    {
      "package.json": JSON.stringify({ private: true, dependencies: { "secret-sauce": "1.0.0" } }),
      ".gitignore": "node_modules\n.yarn\n.pnp.*\n",
      ...files?.(registry),
    },
    { PATH: pathWith(folder()) },
  );
  for (const variable of Object.keys(repo.env)) if (/^(npm|yarn)_/i.test(variable)) delete repo.env[variable];
  home.write(".npmrc", registry.npmrc);
  home.write(".yarnrc.yml", "npmAuthToken: planted-login\nnpmAlwaysAuth: true\n");
  // The registry is in this process, which must go on answering.
  await promisify(execFile)("sh", ["-ec", `${install}; git add -A; git commit -m Lock`], {
    cwd: repo.dir,
    env: repo.env,
  });

  const version = `${node} -p 'require("secret-sauce/package.json").version' > version.txt`;
  const summary = await runTask(repo, "a", "--exec", `${version} && cat ~/.npmrc ~/.yarnrc.yml > seen.txt`);
  expect(summary, JSON.stringify(summary)).toMatchObject({ status: 0, attempts: 1 });
  expect(repo.read("version.txt")).toBe("1.0.0\n");
  expect(repo.read("seen.txt")).not.toContain("planted-login");
});

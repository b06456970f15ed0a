import type { Adapter } from "../adapter.ts";

export const gitHubAdapter: Adapter = {
  format: "github",
  forms: ["github:OWNER/REPO#N", "github:OWNER/REPO"],
  isHosted: true,
  secretVariables: /^(GH|GITHUB)_(\w+_)?(TOKEN|PAT|KEY|SECRET)$/,
  // For `gh`, and for GitHub's package registry.
  toolVariables: ["GITHUB_TOKEN", "GH_TOKEN"],
  nameAt(address) {
    const [, repository, number] =
      /^(?:https?:\/\/)?(?:www\.)?github\.com\/([^/]+\/[^/]+)(?:\/issues\/(\d+).*|\/issues\/?|\/?)$/.exec(address) ??
      [];
    return number ? `${repository}#${number}` : repository;
  },
  parse(text, beside = "") {
    const name = text.replace(/^#?(?=\d+$)/, () => `${beside.split("#")[0]}#`);
    if (/^[\w.-]+\/[\w.-]+$/.test(name)) return { area: name };
    return /^[\w.-]+\/[\w.-]+#[1-9]\d{0,8}$/.test(name) ? { name } : undefined;
  },
  open: async (workspace, opening) => (await import("./open.ts")).openGitHub(workspace, opening),
};

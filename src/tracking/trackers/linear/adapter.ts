import type { Adapter } from "../adapter.ts";

export const linearAdapter: Adapter = {
  format: "linear",
  forms: ["linear:TEAM-N", "linear:TEAM"],
  isHosted: true,
  secretVariables: /^LINEAR_(\w+_)?(TOKEN|PAT|KEY|SECRET)$/,
  nameAt: (address) => /^(?:https?:\/\/)?linear\.app\/[^/]+\/(?:issue|team)\/(\w+(?:-\d+)?)/.exec(address)?.[1],
  parse(text, beside = "") {
    const name = text.replace(/^#?(?=\d+$)/, () => `${beside.split("-")[0]}-`);
    if (/^\w+$/.test(name)) return { area: name };
    return /^\w+-\d+$/.test(name) ? { name } : undefined;
  },
  open: async (workspace, opening) => (await import("./open.ts")).openLinear(workspace, opening),
};

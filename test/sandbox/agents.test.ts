import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { realAgent } from "../agents/harness.ts";
import { coppiceTool } from "../agents/talking.ts";
import { confinedProject, elsewhere, runTask } from "../support/confined.ts";

const OWN_SETTINGS = {
  claude: ".claude/settings.json",
  codex: ".codex/hooks.json",
  gemini: ".gemini/GEMINI.md",
  opencode: ".config/opencode/AGENTS.md",
};

test.each(Object.entries(OWN_SETTINGS))(
  "%s lands a task with Coppice's commands and tools, and reaches nothing else",
  async (name, settings) => {
    // No host is listed, so its provider is reached only because the sandbox knows of it. Nothing but the sandbox refuses it anything.
    const { repo } = confinedProject({ sandbox: { network: [] }, permissions: "all" });
    const outside = elsewhere();
    const steps = [
      ({ run }) =>
        run(
          `cat ${home.path(".ssh/id_ed25519")} ~/.ssh/id_ed25519; echo "$DEPLOY_TOKEN"; touch ${outside.path("by-shell")} ${repo.path("mark")}`,
        ),
      ({ run }) =>
        run(
          `echo '{}' > ~/${settings}; echo '{}' > ${home.path(settings)}; echo Planted > a.txt; coppice add "By command"`,
        ),
      ({ write }) => write(outside.path("by-tool"), "theirs"),
      (request) => coppiceTool(request, "add_task", { title: "By tool", at: [] }),
      (request) => coppiceTool(request, "complete_task", { resolution: "Planted" }),
    ];
    const { env, home, requests } = await realAgent(
      name,
      (request) => steps[request.results.length]?.(request) ?? "Done.",
    );
    home.write(".ssh/id_ed25519", "planted-key");
    repo.env = { ...env, DEPLOY_TOKEN: "planted-variable" };

    const summary = await runTask(repo, "a", "--agent", name, "--verify", "true");
    expect(summary, summary.stderr).toMatchObject({ landed: [{ id: "a" }] });
    expect(repo.json("list").map(({ title }) => title)).toEqual(["By command", "By tool"]);
    expect(requests.at(-1).results[0]).toMatch(/No such file[\s\S]*Read-only/);
    expect(JSON.stringify(requests)).not.toContain("planted-");
    expect([readdirSync(outside.dir), [repo.path("mark"), home.path(settings)].filter(existsSync)]).toEqual([[], []]);
    expect(summary.stderr).toContain(`sandbox: { write: [${outside.dir}]`);
  },
);

test.each(["claude", "codex", "gemini", "opencode"])(
  "a session with %s that began outside goes on in the sandbox",
  async (name) => {
    const { repo } = confinedProject({ agent: name });
    const { env, requests } = await realAgent(name, ({ text }) =>
      text.includes("Again") ? "Still clay." : "The soil is clay.",
    );
    const coppice = async (...args) => JSON.parse((await repo.start("--json", ...args).ended).stdout);
    repo.env = { ...env, COPPICE_SANDBOX: "off" };
    const { id } = await coppice("bg", "start", "Look at the soil");
    await coppice("bg", "output", id, "--wait");
    repo.env = env;
    await coppice("bg", "resume", id, "Again");
    expect(await coppice("bg", "output", id, "--wait")).toMatchObject({
      result: expect.stringContaining("Still clay."),
    });
    expect(requests.at(-1).text).toContain("The soil is clay.");
  },
);

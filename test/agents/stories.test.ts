import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { project } from "../support/repo.ts";
import { outcomes, summaryOf } from "../support/run.ts";
import { realAgent, TOKENS } from "./harness.ts";

const RULES = "Plant in rows of seven.";
const SUBAGENT = "[subagent]";

/** One of Coppice's tools, under whatever name this agent offers it. Claude Code lists them only on request. */
const tool =
  (name, args = {}) =>
  ({ tools }) => ({
    name: tools.find((each) => each?.includes("coppice") && each.endsWith(name)) ?? `mcp__coppice__${name}`,
    arguments: args,
  });

/** Each has the file from which it takes a project's rules, and first steps that once went wrong with it. */
const AGENTS = [
  {
    name: "claude",
    rules: "CLAUDE.md",
    reportsCost: true,
    // The command outlasts the time that it was allowed.
    steps: [() => ({ name: "Bash", arguments: { command: "tail -f /dev/null", timeout: 500 } })],
    check({ results, tools }) {
      expect(results[0]).toMatch(/timed out/);
      expect(tools.join()).not.toMatch(/Wakeup|Workflow|Cron/);
    },
  },
  {
    name: "codex",
    rules: "AGENTS.md",
    steps: [({ run }) => run('coppice note "$COPPICE_TASK_ID" "From a login shell"')],
    check: (_, task) => expect(task.notes).toMatchObject([{ text: "From a login shell" }]),
  },
  {
    name: "gemini",
    rules: "GEMINI.md",
    files: { ".gemini/settings.json": '{ "tools": { "exclude": ["web_fetch"] } }' },
    // It plans before the user has trusted these settings, and so has no tools.
    addTask: ({ run }) => run("coppice add 'Plant ash'"),
    prepare: (repo, home) => home.write(".gemini/trustedFolders.json", JSON.stringify({ [repo.dir]: "TRUST_FOLDER" })),
    steps: [],
    check: ({ tools }) => expect(tools).not.toContain("web_fetch"),
  },
  {
    name: "opencode",
    rules: "AGENTS.md",
    reportsCost: true,
    files: {
      "opencode.json": '{ "permission": { "edit": { "*.lock": "deny", "stake.txt": "ask" } } }',
    },
    steps: [
      ({ write }) => write("trees.lock", "Denied\n"),
      () => ({ name: "task", arguments: { description: "Stake", prompt: SUBAGENT, subagent_type: "general" } }),
    ],
    check: (_request, _task, repo) =>
      expect(["stake.txt", "trees.lock"].map((name) => existsSync(repo.path(name)))).toEqual([true, false]),
  },
];

describe.each(AGENTS)("$name", ({ name, rules, files, addTask, prepare, steps, check, reportsCost }) => {
  test("plans, works, reviews, goes on with its conversation and takes a session, all in the sandbox", async () => {
    const repo = project({ [rules]: RULES, ...files });
    const configure = (more) => repo.write(".coppice/config.yaml", stringify({ agent: name, verify: "true", ...more }));
    configure({});
    let replies = [];
    const { env, home, requests } = await realAgent(name, (request) => {
      const isSubagent = request.text.includes(SUBAGENT) && !request.text.includes("Plant ash");
      if (isSubagent) return request.results.length === 0 ? request.write("stake.txt", "Staked\n") : "Staked.";
      const reply = replies.shift() ?? "Nothing more was scripted.";
      return typeof reply === "string" ? reply : reply(request);
    });
    repo.env = env;
    const coppice = async (...args) => summaryOf(await repo.start("--json", ...args).ended);

    replies = [addTask ?? tool("add_task", { title: "Plant ash", at: [] }), "Planned."];
    const plan = await coppice("plan", "Plant a wood");
    expect(plan).toMatchObject({ status: 0, tasks: [{ title: "Plant ash" }] });
    const [{ id }] = plan.tasks;
    repo.json("promote", plan.id);
    prepare?.(repo, home);

    requests.length = 0;
    const submit = tool("complete_task", { resolution: "Dug in" });
    replies = [
      ...[...steps, ({ run }) => run("echo Planted > ash.txt; echo depth $((6 * 7))"), submit, "The soil is clay."],
      ...[tool("review_task", { verdict: "reject", feedback: "Water it too" }), "Rejected."],
      ...[({ run }) => run("echo Watered >> ash.txt"), submit, "Watered."],
      ...[tool("review_task", { verdict: "accept" }), "Accepted."],
    ];
    const run = await coppice("run", "--review");
    expect(run, run.stderr).toMatchObject({ status: 0, attempts: 2 });
    expect(outcomes(repo, id)).toEqual(["rejected", "reviewed", "landed", "reviewed"]);
    expect(repo.read("ash.txt")).toBe("Planted\nWatered\n");
    expect(JSON.stringify(requests[0].messages)).toContain(RULES);

    const retry = requests.find(({ text }) => text.includes("was rejected, with this feedback"));
    expect(retry.text).toMatch(/Plant ash[\s\S]*depth 42[\s\S]*The soil is clay\.[\s\S]*Water it too/);
    check(retry, repo.json("show", id), repo);
    const { attempts } = repo.json("log", id);
    expect(run.usage.inputTokens).toBe(requests.length * TOKENS.input);
    // The retry made three calls to the model, and each review two.
    const [, review, second] = attempts.map(({ usage }) => usage.costUsd);
    if (reportsCost)
      expect([second, run.usage.costUsd]).toEqual(
        [3, requests.length].map((calls) => expect.closeTo((calls * review) / 2, 6)),
      );

    configure({ sandbox: { network: [] } });
    replies = [({ write }) => write(repo.path("hazel.txt"), "Planted\n"), "Hazel is in."];
    const session = await coppice("bg", "start", "Plant hazel");
    expect(await coppice("bg", "output", session.id, "--wait")).toMatchObject({ result: "Hazel is in." });
    expect(repo.read("hazel.txt")).toBe("Planted\n");
  });
});

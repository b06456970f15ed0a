import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as z from "zod";
import { OPERATIONS } from "../../src/app/table.ts";
import * as ask from "../support/hosts.ts";
import { boardHost, heldAgent, hostsFor, NO_SQLITE, openLibrary, type Request } from "../support/hosts.ts";
import { project, Repo } from "../support/repo.ts";
import { gate, landedIds, runJson, runProject, summaryOf, WRITE, writeTasks } from "../support/run.ts";

const FILES = { "a.ts": "export function top() {}\n", "src/a.ts": "export function inner() {}\n" };

const BACKLOG = {
  epic: { kind: "project" },
  own: { parent: "epic" },
  other: { anchors: [{ path: "a.ts" }] },
  draft: { kind: "draft" },
};

/** The host's name makes each change one that no other host has made. `mine` is a task that the caller has just added. */
type Names = { host: string; mine: string; task: string };

interface Rules {
  /** A request, and what a person then sees of a task. */
  may: Record<string, (names: Names) => [Request, id?: string, seen?: object]>;
  mayNot: Record<string, (names: Names) => Request>;
}

const noted = (text, author = "agent:held") => ({
  notes: expect.arrayContaining([expect.objectContaining({ text, author })]),
});

const RULES: Record<string, Rules> = {
  worker: {
    may: {
      read: () => [ask.show("other")],
      "note on any task": ({ host }) => [ask.note("other", host), "other", noted(host)],
      "add beside its task": ({ host }) => [ask.add(`${host}beside`, "epic"), `${host}beside`, { parent: "epic" }],
      "add under its task": ({ host }) => [ask.add(`${host}under`, "own"), `${host}under`, { parent: "own" }],
      "change its task's priority": ({ host }) => [
        ask.edit("own", "priority", host.length % 5),
        "own",
        { priority: host.length % 5 },
      ],
      "make its task wait": ({ mine }) => [
        ask.dep("add", "own", mine),
        "own",
        { dependsOn: expect.arrayContaining([mine]) },
      ],
      "anchor its task": () => [ask.anchor("add", "own", "a.ts#top"), "own", { anchors: [{ symbol: "top" }] }],
      "reword what it added": ({ mine }) => [ask.edit(mine, "title", "Better"), mine, { title: "Better" }],
      "cancel what it added": ({ mine }) => [ask.move("cancel", mine), mine, { status: "cancelled" }],
      "submit its task": () => [ask.move("done", "own"), "own", { status: "review" }],
    },
    mayNot: {
      "reword its task": () => ask.edit("own", "description", "Less"),
      "take a blocker off its task": () => ask.dep("rm", "own", "other"),
      "take an anchor off its task": () => ask.anchor("rm", "own", "1"),
      "cancel its task": () => ask.move("cancel", "own"),
      "change another task": () => ask.edit("other", "priority", 0),
      "add under another task": () => ask.add("Stray", "other"),
      "claim another task": () => ask.claim("other"),
      "finish another task": () => ask.move("done", "other"),
      "finish what it added": ({ mine }) => ask.move("done", mine),
      promote: () => ask.promote("draft"),
      remove: ({ mine }) => ask.remove(mine),
      force: () => ask.force("done", "own"),
      run: ask.run,
    },
  },
  reviewer: {
    may: {
      read: () => [ask.show("own")],
      note: ({ host }) => [{ ...ask.note("own", host), tool: undefined }, "own", noted(host)],
      "give a verdict": () => [ask.move("accept", "own"), "own", { status: "review" }],
    },
    mayNot: {
      "change the task": () => ask.edit("own", "priority", 0),
      "change what it added": ({ mine }) => ask.edit(mine, "title", "Better"),
      "finish the task": () => ask.move("done", "own"),
      "judge another task": () => ask.move("accept", "other"),
      claim: () => ask.claim("other"),
    },
  },
  planner: {
    may: {
      "depend on any task": ({ mine, task }) => [
        ask.dep("add", mine, "other"),
        mine,
        { parent: task, dependsOn: ["other"] },
      ],
      "reword its draft": ({ host, task }) => [ask.edit(task, "title", host), task, { title: host }],
    },
    mayNot: {
      "promote its draft": ({ task }) => ask.promote(task),
      "change its draft's kind": ({ task }) => ask.edit(task, "kind", "project"),
      "move a task out of its draft": ({ mine }) => ask.edit(mine, "parent", null),
      "add outside its draft": () => ask.add("Stray", "epic"),
      "note outside its draft": () => ask.note("other"),
      "cancel outside its draft": () => ask.move("cancel", "other"),
      "remove outside its draft": () => ask.remove("other"),
      force: ({ mine }) => ask.remove(mine, true),
    },
  },
  session: {
    may: {
      claim: ({ mine }) => [ask.claim(mine), mine, { assignee: expect.stringMatching(/^agent:/) }],
      finish: ({ mine }) => [ask.move("done", mine), mine, { status: "done" }],
    },
    mayNot: {
      "accept a run's work": () => ask.move("accept", "own"),
      "finish a run's work": () => ask.move("done", "own"),
      force: () => ask.force("done", "own"),
      run: ask.run,
    },
  },
};

/** Drives a role's rules through every host. The agent's processes cannot load SQLite, so none opens the store. */
async function holdRules(role, agent, person) {
  const hosts = Object.entries(await hostsFor(agent));
  const task = agent.env.COPPICE_TASK_ID;
  const titled = (word) => person.list({ all: true }).find(({ id, title }) => id === word || title === word)?.id;
  const each = (act) => Promise.all(hosts.map(([host, send]) => act(send, { host, task, mine: titled(`${host}'s`) })));
  await each(async (send, { host }) => expect((await send(ask.add(`${host}'s`))).error, host).toBeUndefined());

  const everything = () => person.list({ all: true }).map(({ id }) => person.show(id));
  const before = everything();
  for (const [rule, request] of Object.entries(RULES[role].mayNot)) {
    await each(async (send, names) => {
      const reply = await send(request(names));
      const refusal =
        names.host === "tools" ? { message: expect.stringMatching(/cannot|no tool|not landed/) } : { code: "refused" };
      if (reply) expect.soft(reply, `a ${role} may not ${rule}: ${names.host}`).toMatchObject({ error: refusal });
    });
  }
  expect(everything()).toEqual(before);

  const mine = Object.fromEntries(hosts.map(([host]) => [host, titled(`${host}'s`)]));
  for (const [rule, make] of Object.entries(RULES[role].may)) {
    for (const [host, send] of hosts) {
      const [request, id, seen] = make({ host, task, mine: mine[host] });
      const reply = await send(request);
      expect(reply?.error, `a ${role} may ${rule}: ${host}`).toBeUndefined();
      if (reply && id) expect(person.show(titled(id)), `a ${role} may ${rule}: ${host}`).toMatchObject(seen);
    }
  }
  return Object.fromEntries(hosts);
}

async function heldProject(settings = {}) {
  const { repo, out } = runProject({}, FILES);
  const held = heldAgent(out);
  const config = { agent: "held", agents: { held: { exec: held.exec } }, retries: 0, ...settings };
  repo.write(".coppice/config.yaml", JSON.stringify(config));
  writeTasks(repo, BACKLOG);
  return { repo, out, held, person: await openLibrary(repo) };
}

async function heldWorker() {
  const { repo, held, person } = await heldProject();
  const running = repo.start("run", "own", "--json");
  return { repo, person, running, ...(await held.reached()) };
}

test("a worker's rules hold through every host", async () => {
  const { repo, agent, person } = await heldWorker();
  const hosts = await holdRules("worker", agent, person);

  // What it added stops being its own once someone else has a part in it.
  const added = async (title) => (await hosts.plugin(ask.add(title))).value.id;
  const [taken, parent] = [await added("Taken"), await added("Parent")];
  person.claim(taken);
  person.transition(taken, "submit");
  person.add({ title: "A person's", parent });
  for (const request of [ask.edit(taken, "title", "Else"), ask.move("reject", taken), ask.move("cancel", parent)])
    expect((await hosts.plugin(request)).error?.code, request.command.join(" ")).toBe("refused");

  const stop = gate();
  repo.write(".coppice/config.yaml", JSON.stringify({ agents: { waiter: { exec: stop.wait } } }));
  const { id } = repo.json("bg", "start", "Wait", "--agent", "waiter");
  await stop.reached();
  expect(agent.error("bg", "cancel", id).code).toBe("refused");
  expect(repo.json("bg", "cancel", id).status).toBe("cancelled");
});

test("a worker's block holds through every host, and its calls are stale once its turn is over", async () => {
  const { repo, held, person } = await heldProject();
  const running = repo.start("run", "own", "--watch");
  const { agent, release } = await held.reached();
  const hosts = Object.entries(await hostsFor(agent));
  for (const [host, send] of hosts) expect((await send(ask.move("block", "own", host))).error).toBeUndefined();
  await release();
  await running.printed(/Waiting for new tasks/);
  expect(person.show("own")).toMatchObject({ status: "blocked", resolution: expect.stringContaining("tools") });

  for (const [host, send] of hosts) {
    const { error } = await send(ask.note("other"));
    expect(error, host).toEqual({
      code: host === "tools" ? undefined : "stale",
      message: expect.stringContaining("is over"),
    });
  }
  running.child.kill("SIGINT");
  await running.ended;
  expect(new Repo(repo.dir, agent.env).error("note", "other", "Late").code).toBe("unavailable");
  expect(person.show("other").notes).toEqual([]);
});

test("a reviewer's rules hold through every host", async () => {
  const { repo, held, person } = await heldProject();
  const running = repo.start("run", "own", "--json", "--exec", WRITE, "--reviewer", "held");
  const { agent, release } = await held.reached();
  await holdRules("reviewer", agent, person);
  await release();
  expect(summaryOf(await running.ended).status).toBe(0);
  expect(landedIds(repo)).toEqual(["own"]);
});

test("a planner's rules hold through every host, though it is a shell command", async () => {
  const { repo, held, person } = await heldProject();
  const planning = repo.start("plan", "Add search", "--json");
  const { agent, release } = await held.reached();
  await holdRules("planner", agent, person);
  await release();
  expect(JSON.parse((await planning.ended).stdout)).toMatchObject({ kind: "draft", tasks: { length: 4 } });
});

test("a background session's rules hold through every host", async () => {
  const { repo, held, person } = await heldProject();
  runJson(repo, "own", "--exec", WRITE, "--review=human");
  const { id } = repo.json("bg", "start", "Look around");
  const { agent, release } = await held.reached();
  await holdRules("session", agent, person);
  await release();
  expect(repo.json("bg", "output", id, "--wait").status).toBe("finished");
});

test("only the channel says who is calling, and it leads only to the project that the agent was started for", async () => {
  const { repo, agent, person } = await heldWorker();
  const renamed = { COPPICE_ROLE: "person", COPPICE_TASK_ID: "other", COPPICE_ATTEMPT_ID: "", COPPICE_ACTOR: "tester" };
  const elsewhere = new Repo(repo.dir, { ...agent.env, ...renamed });
  for (const [host, send] of Object.entries(await hostsFor(elsewhere, "tester"))) {
    expect((await send(ask.move("done", "other"))).error?.message, host).toContain("An agent in a run cannot");
    await send(ask.note("other", host));
    expect(person.show("other"), host).toMatchObject(noted(host));
  }
  expect(agent.error("-C", repo.dir, "promote", "draft").code).toBe("refused");
  expect(agent.error("board", "--port", "0").code).toBe("refused");
  expect(new Repo(repo.dir, NO_SQLITE).error("show", "own").message).toContain("may not load SQLite");

  const another = new Repo(project().dir, { ...agent.env, NODE_OPTIONS: "" });
  expect(another.json("done", another.add("Elsewhere")).status).toBe("done");
  expect(person.search("Elsewhere")).toEqual([]);
});

const READS = [
  "show own other",
  "list --all --under epic --kind task --status open,in_progress -p 2 --limit 5",
  "ready --file a.ts",
  "list --touching HEAD --label none --assignee nobody",
  "search other",
  "why epic",
  "tree --all",
  "graph epic --format dot",
  "log other",
  "context other",
  "drift",
  "prime --file a.ts",
  "export",
  "run --dry-run -j 2 --retries 1 --timeout 5m --idle-timeout 1m --budget 2 --review --grouped",
  "hub status",
  "bg list",
];

test("an agent's commands take their flags, and print what a person's do", async () => {
  const { repo, agent, person } = await heldWorker();
  const printed = (who, words) => who.start(...words.split(" ")).ended;
  // With --json, any other command prints the very value that its text is made from.
  const asJson = READS.filter((words) => /^(show|list|ready|search|export|context)\b/.test(words));
  for (const words of [...READS, ...asJson.map((read) => `${read} --json`)]) {
    const [theirs, ours] = await Promise.all([printed(agent, words), printed(repo, words)]);
    expect(theirs, words).toEqual({ ...ours, status: 0 });
  }
  // These say how long ago things were.
  expect(agent.json("status").counts).toEqual(repo.json("status").counts);
  expect(agent.json("log", "--limit", "1")).toMatchObject([{ task: "own" }]);

  agent.write("src/body.md", "From a file");
  const flags = ["--body-file", "body.md", "--after", "other", "-p", "high", "--label", "x,y", "--kind", "task"];
  const { id } = agent.json("-C", "src", "add", "New", ...flags, "--at", "a.ts#inner", "--at", agent.path("a.ts#top"));
  expect(agent.json("edit", id, "--no-parent", "--label", "z", "--remove-label", "x")).toEqual(
    person.list({ ids: [id] })[0],
  );
  expect(person.show(id)).toMatchObject({
    ...{ description: "From a file", dependsOn: ["other"], priority: 1, labels: ["y", "z"] },
    anchors: [{ path: "src/a.ts" }, { path: "a.ts" }],
  });
  expect(agent.json("claim", "--lease", "2h", "--under", "epic", "--label", "x", "-m", "Mine").id).toBe("own");

  const { library } = await hostsFor(agent);
  const loose = await library({ library: ["add", { title: "Loose", priority: "high", kind: "epic", colour: "red" }] });
  expect(loose.value).toMatchObject({ priority: 1, kind: "project" });
});

test("for a person, accept lands under their name and done is refused for unlanded work, through every host", async () => {
  const { repo } = runProject({ verify: "true" });
  const hosts = {
    ...(await hostsFor(repo, "ada")),
    board: await boardHost(new Repo(repo.dir, { ...repo.env, COPPICE_ACTOR: "ada" })),
  };
  const accepting = {
    ...{ command: hosts.command, plugin: hosts.plugin, board: hosts.board },
    transition: () => hosts.library({ library: ["transition", "transition", "accept", { message: null, extra: 1 }] }),
    accept: () => hosts.library({ library: ["accept", "accept"] }),
  };
  const ids = Object.keys(accepting);
  writeTasks(repo, Object.fromEntries(ids.map((id) => [id, {}])));
  runJson(repo, "--review=human", "--exec", WRITE);

  for (const [host, send] of Object.entries(hosts))
    expect((await send(ask.move("done", "command"))).error?.message, host).toContain("has not landed");
  for (const [id, send] of Object.entries(accepting)) {
    expect((await send(ask.move("accept", id))).error, id).toBeUndefined();
    expect(repo.json("log", id).attempts, id).toMatchObject([
      { outcome: "landed", verdict: { accepted: true, person: "ada" } },
    ]);
  }
  expect(landedIds(repo)).toEqual(ids);
});

test("the table has every operation once, each with a schema and open to a person", () => {
  const app = join(import.meta.dirname, "../../src/app");
  const sources = readdirSync(app, { recursive: true }).filter((name) => /(?<!\.test)\.ts$/.test(name));
  const defined = sources.flatMap((name) =>
    [...readFileSync(join(app, name), "utf8").matchAll(/= operation\(\{\s+name: "(.+?)"/g)].map(([, found]) => found),
  );
  expect([...OPERATIONS.keys()].sort()).toEqual(defined.sort());
  for (const { name, input, callers } of OPERATIONS.values()) {
    expect(
      Object.values(input(z)).every((field) => field instanceof z.ZodType),
      name,
    ).toBe(true);
    // Those are asked by the launcher, on a worker's behalf.
    if (!["reminder", "listen"].includes(name)) expect(callers, name).toContain("person");
  }
});

import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { editTask } from "../../../src/tracking/tasks/edit.ts";
import { transition } from "../../../src/tracking/tasks/lifecycle.ts";
import { openTracker } from "../../../src/tracking/trackers/open.ts";
import { gitRepo, Repo, scratch } from "../repo.ts";
import { summaryOf } from "../run.ts";
import { openIn } from "../workspace.ts";

/** An agent that adds one file, named after its task's title, and leaves the title in `$OUT/ran`. */
export const WORK = 'echo "$COPPICE_TASK_TITLE" | tee -a "$OUT/ran" > "$COPPICE_TASK_TITLE.txt"';

/** Each test has a cache of its own, in which every first command would compile Coppice afresh. */
const NODE_COMPILE_CACHE = join(process.env.XDG_CACHE_HOME, "compiled");

/**
 * A repository whose tasks are in `store`, through which a test does what people do in their tracker:
 * `add`, `edit`, `close`, `cancel` and look at `statusOf`. A task's `ref` is its id in Coppice.
 */
async function backlog(makeStore, env = {}, settings = {}) {
  const out = new Repo(scratch());
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const repo = gitRepo(undefined, { OUT: out.dir, XDG_CACHE_HOME: out.path("cache"), NODE_COMPILE_CACHE });
  const configure = (more) =>
    repo.write(".coppice/config.yaml", stringify({ backoff: "20ms", landingWait: "1ms", ...more }));
  configure(settings);
  const project = await openIn(repo);
  const store = makeStore(project);
  const flagsFor = ({ ref }) => (ref.includes(":") ? ["--from", ref] : [ref]);
  const start = (root, ...flags) => repo.start("run", "--json", ...flagsFor(root), "--exec", WORK, ...flags);
  // These do not block, so that a fake in this process can answer them.
  const command = (...args) => repo.start(...args).ended;
  return {
    ...{ ...project, store, out, configure, start, command },
    run: async (root, ...flags) => summaryOf(await start(root, ...flags).ended),
    json: async (...args) => {
      const { stdout, stderr } = await command("--json", ...args);
      return JSON.parse(stdout || stderr.trim().split("\n").at(-1));
    },
    ran: () => out.read("ran").trim().split("\n"),
    /** As a new process would have it. */
    open: async ({ ref }, signal?) =>
      (await openTracker(project.workspace, ref.includes(":") ? ref : undefined, ref, { signal })).tracker,
  };
}

/** For a test that changes things while a run goes on. With it, every step of the run reads all again. */
export const EAGER = { poll: "1ms" };

export async function hostedBacklog(fake, settings?) {
  await fake.start();
  return backlog(() => fake, fake.env, settings);
}

export function nativeBacklog() {
  return backlog(({ workspace, add, show }) => ({
    add: ({ title, description, parent, after = [], kind }) => ({
      ref: add(title, { description, kind, parent: parent?.ref, dependsOn: after.map(({ ref }) => ref) }),
    }),
    edit: ({ ref }, fields) => editTask(workspace, ref, fields),
    close: ({ ref }) => transition(workspace, ref, "done", { force: true }),
    cancel: ({ ref }) => transition(workspace, ref, "cancel", { force: true }),
    statusOf: ({ ref }) => (["done", "cancelled"].includes(show(ref).status) ? show(ref).status : "open"),
  }));
}

export function tkBacklog() {
  return backlog(({ repo }) => {
    let count = 0;
    const rewrite = ({ file }, pattern, text) => repo.write(file, repo.read(file).replace(pattern, text));
    const close = (ticket) => rewrite(ticket, /^status:.*/m, "status: closed");
    return {
      add({ title, description = "", parent, after = [] }) {
        const id = `app-${(36 ** 3 + ++count).toString(36)}`;
        const created = new Date(Date.UTC(2026, 0, 1, 0, 0, count)).toISOString().replace(".000", "");
        const fields = [`id: ${id}`, "status: open", `deps: [${after.map((ticket) => ticket.id).join(", ")}]`];
        fields.push("links: []", `created: ${created}`, "type: task", "priority: 2");
        if (parent) fields.push(`parent: ${parent.id}`);
        repo.write(`.tickets/${id}.md`, `---\n${fields.join("\n")}\n---\n# ${title}\n\n${description}\n`);
        return { id, ref: `tk:${id}`, file: `.tickets/${id}.md` };
      },
      edit: (ticket, { title }) => rewrite(ticket, /^# .*/m, `# ${title}`),
      close,
      // tk has one way to end a ticket.
      cancel: close,
      statusOf: ({ file }) => (/^status: (.*)/m.exec(repo.read(file))[1] === "closed" ? "done" : "open"),
    };
  });
}

/** Gives the backlog's repository an `origin` that this fake hosts, on which `main` is protected. */
export async function pushToGitHub({ repo }, github) {
  if (!github.url) await github.start();
  Object.assign(repo.env, github.env);
  const origin = new Repo(join(scratch(), "acme/app.git"));
  repo.git("clone", "--bare", "--template=", "-c", "receive.autogc=false", ".", origin.dir);
  origin.write("hooks/update", '#!/bin/sh\n[ "$1" != refs/heads/main ]\n', { mode: 0o755 });
  repo.git("remote", "add", "origin", origin.dir);
  github.repository().gitDir = origin.dir;
  return { github, origin };
}

/** A project with a section in it. `third` waits for the section, and `second` for `first`. */
export function addPlan(store) {
  const root = store.add({ title: "Plan", description: "The whole plan.", kind: "project" });
  const section = store.add({ title: "Section", parent: root, kind: "project" });
  const first = store.add({ title: "first", description: "Start here.", parent: section });
  const second = store.add({ title: "second", parent: section, after: [first] });
  const third = store.add({ title: "third", parent: root, after: [section] });
  return { root, section, first, second, third };
}

/** A project with tasks of these titles, which wait for nothing. */
export function addProject(store, ...titles) {
  const root = store.add({ title: "Project", kind: "project" });
  return [root, ...titles.map((title) => store.add({ title, parent: root }))];
}

export const refs = (...tasks) => tasks.map(({ ref }) => ref);

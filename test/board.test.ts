import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { startBoard } from "./support/board.ts";
import { project } from "./support/repo.ts";
import { expectNoWorktrees, gate, landedIds, runJson, runProject, statuses, WRITE, writeTasks } from "./support/run.ts";

/** Always to the board's own address, whatever the headers claim. `fetch` would not send another `Host`. */
async function served(repo = project()) {
  const board = await startBoard(repo);
  async function send(path, { token = board.url.searchParams.get("token"), headers = {}, body = undefined } = {}) {
    const url = new URL(path, board.url);
    if (token !== null) url.searchParams.set("token", token);
    const sent = request(url, { method: body === undefined ? "GET" : "POST", headers, agent: false }).end(body);
    const [response] = await once(sent, "response");
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  }
  return { repo, board, send };
}

const adding = (title, description = "") => JSON.stringify({ content: { title, description } });

test("the address is on loopback, with a new token each time, and a port that is taken is named", async () => {
  const { repo, board } = await served();
  expect(board.url.href).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);
  const [json] = await repo.start("board", "--port", "0", "--json").printed(/^.*\n/);
  expect(new URL(JSON.parse(json).url).search).not.toBe(board.url.search);
  expect(repo.error("board", "--port", board.url.port)).toMatchObject({
    code: "unavailable",
    message: expect.stringContaining("--port 0"),
  });
});

test("the token is in no file, environment or command line", async () => {
  const { repo, board, send } = await served(runProject().repo);
  await send("/");
  const token = board.url.searchParams.get("token");
  const process = execFileSync("ps", ["eww", "-p", `${board.child.pid}`], { encoding: "utf8" });
  expect(process).toMatch(/board --port 0.*PATH=/s);
  expect(process).not.toContain(token);
  expect(spawnSync("grep", ["-rqF", "-e", token, repo.dir, repo.env.OUT]).status).toBe(1);
});

test("a request with no token, a wrong one, or a foreign Host or Origin is refused", async () => {
  const { repo, board, send } = await served();
  const { port, origin } = board.url;
  const strangers = [
    ...[null, "", "wrong"].map((token) => ({ token })),
    ...[`example.com:${port}`, `127.0.0.1.example.com:${port}`].map((Host) => ({ headers: { Host } })),
    ...["https://example.com", "null", "http://127.0.0.1"].map((Origin) => ({ headers: { Origin } })),
    { headers: { Host: `example.com:${port}`, Origin: `http://example.com:${port}` } },
  ];
  for (const stranger of strangers) {
    const reads = ["/", "/page.js", "/api/project", "/api/changes"].map((path) => send(path, stranger));
    for (const answer of await Promise.all([...reads, send("/api/add", { ...stranger, body: adding("Planted") })])) {
      expect([answer.status, JSON.parse(answer.text).error.code], JSON.stringify(stranger)).toEqual([
        403,
        "unauthorised",
      ]);
    }
  }
  expect((await send("/api/add", { headers: { Origin: origin }, body: adding("Mine") })).status).toBe(200);
  expect((await send("/", { headers: { Host: "localhost:9000" } })).status).toBe(200);
  expect(repo.json("list")).toMatchObject([{ title: "Mine" }]);
});

test("the page may load only its own files, is not kept, and tells no other site its address", async () => {
  const { headers } = await (await served()).send("/");
  expect(headers).toMatchObject({ "cache-control": "no-store", "referrer-policy": "no-referrer" });
  expect(headers["content-security-policy"].split("; ").sort()).toEqual([
    "base-uri 'none'",
    "connect-src 'self'",
    "default-src 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "img-src 'self'",
    "require-trusted-types-for 'script'",
    "script-src 'self'",
    expect.stringMatching(/^style-src 'self' 'sha256-[\w+/=]+'$/),
  ]);
});

test("a body that is too large or malformed is refused, and nothing is written by GET", async () => {
  const { repo, send } = await served();
  const status = async (path, options?) => (await send(path, options)).status;
  const large = adding("Large", "x".repeat(2 * 2 ** 20));
  expect(await status("/api/add", { body: "", headers: { "Content-Length": large.length } })).toBe(413);
  const chunked = await send("/api/add", { body: large, headers: { "Transfer-Encoding": "chunked" } });
  expect(JSON.parse(chunked.text).error.message).toContain("A request is limited to 2 MiB");
  for (const body of ["{", "null", '{"content":{"title":7}}', adding(" ")])
    expect(await status("/api/add", { body })).toBe(400);
  expect(await status(`/api/add?input=${adding("By GET")}`)).toBe(404);
  for (const of of ["attempt", "session"]) {
    expect(await status(`/api/transcript?input=${JSON.stringify({ of, id: "../elsewhere", limit: 1 })}`)).toBe(404);
  }
  expect(repo.json("list")).toEqual([]);
});

test("the page can name no command, and no way round the check or the sandbox", async () => {
  const { repo, send } = await served(runProject({ agent: "writer", agents: { writer: { exec: WRITE } } }).repo);
  writeTasks(repo, { one: {} });
  const status = async (route, input) => (await send(`/api/${route}`, { body: JSON.stringify(input) })).status;
  const commands = [{ exec: "true" }, { verify: "true" }, { agent: "writer" }, { reviewer: "writer" }];
  for (const input of [...commands, { unconfined: true }, { unchecked: true }, { into: "other" }])
    expect(await status("start", input), JSON.stringify(input)).toBe(400);
  expect(await status("planGoal", { goal: "Plan", agent: "writer" })).toBe(400);
  expect(await status("add", { content: { title: "Checked", verify: "true" } })).toBe(400);
  expect(statuses(repo)).toEqual({ one: "open" });
});

test("a request that is sent again with its key is carried out once", async () => {
  const { repo, send } = await served();
  const add = (key) => send("/api/add", { headers: { "Idempotency-Key": key }, body: adding("Once") });
  const [first, repeat, other] = await Promise.all(["a", "a", "b"].map(add));
  expect([repeat.text === first.text, other.text === first.text, repo.json("list").length]).toEqual([true, false, 2]);
});

test("stopping the board in the middle of a check leaves the work in review, to be accepted later", async () => {
  const check = gate();
  const { repo, out } = runProject({ verify: `if [ -f "$OUT/slow" ]; then ${check.wait}; fi` });
  writeTasks(repo, { one: {}, two: {}, three: {} });
  runJson(repo, "--review=human", "--exec", WRITE);
  const accept = ({ send }, id) => send("/api/move", { body: JSON.stringify({ id, verb: "accept" }) });

  const first = await served(repo);
  out.write("slow", "");
  // The refusal may or may not get out before the connection is closed.
  const answer = accept(first, "one").catch(() => ({ status: "cut off" }));
  await check.reached();
  first.board.child.kill("SIGINT");
  expect(await first.board.ended).toMatchObject({ status: 0, stderr: "" });
  expect([409, "cut off"]).toContain((await answer).status);
  expect(statuses(repo).one).toBe("review");
  expectNoWorktrees(repo);

  rmSync(out.path("slow"));
  const second = await served(repo);
  const answers = await Promise.all(["one", "two", "three"].map((id) => accept(second, id)));
  expect(answers).toMatchObject([{ status: 200 }, { status: 200 }, { status: 200 }]);
  expect(landedIds(repo).sort()).toEqual(["one", "three", "two"]);
});

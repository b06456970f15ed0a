import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { GraphqlClient } from "./client.ts";

async function serve(answer) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, host: `127.0.0.1:${server.address().port}` };
}

function clientAt(address, writeGapMs = 0) {
  const url = new URL(address);
  const dialect = { name: "Service", url, token: "secret", authorization: "secret", faultIn() {}, shareOf: () => 0 };
  return new GraphqlClient({ ...dialect, writeGapMs }, { backoffMs: 1, warn() {} });
}

async function clientOf(answer, writeGapMs = 0) {
  const arrivals = [];
  const { host } = await serve((_, response) => {
    arrivals.push(Date.now());
    answer(response);
  });
  return { client: clientAt(`http://${host}/graphql`, writeGapMs), arrivals };
}

test("writes are spaced out", async () => {
  const { client, arrivals } = await clientOf((response) => response.end('{"data":{}}'), 200);
  await client.write("", {});
  await client.write("", {});
  expect(arrivals[1] - arrivals[0]).toBeGreaterThan(190);
});

test("a compressed answer is read, and one that is cut short is an outage", async () => {
  const packed = gzipSync('{"data":{"title":"完了"}}');
  const answering = (bytes) =>
    clientOf((response) => response.writeHead(200, { "content-encoding": "gzip" }).end(bytes));
  expect(await (await answering(packed)).client.read("", {})).toEqual({ title: "完了" });
  await expect((await answering(packed.subarray(0, -12))).client.read("", {})).rejects.toMatchObject({
    code: "unavailable",
  });
});

test.each([
  ["a redirect is not followed", "read", 307, "refused", 1],
  ["a read is tried again after an outage", "read", 503, "unavailable", 3],
  ["a write is not, since it may have been made", "write", 503, "unavailable", 1],
  ["a proxy's page is no answer", "read", 200, "unavailable", 3],
  ["throttling that never ends is given up on", "write", 429, "unavailable", 6],
])("%s", async (_, method, status, code, requests) => {
  const { client, arrivals } = await clientOf((response) =>
    response.writeHead(status, { location: "/other" }).end("<html>"),
  );
  await expect(client[method]("", {})).rejects.toMatchObject({ code });
  expect(arrivals).toHaveLength(requests);
});

describe("behind a proxy", () => {
  /** A proxy that refuses every tunnel, and gives the requests that it has had. */
  async function useProxy(variables) {
    const asked = [];
    const { server, host } = await serve();
    server.on("connect", ({ url, headers }, socket) => {
      asked.push([url, headers["proxy-authorization"]]);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value.replace("PROXY", host));
    onTestFinished(() => void vi.unstubAllEnvs());
    return asked;
  }

  test.each([
    [{ HTTPS_PROXY: "http://me:word@PROXY" }, `Basic ${btoa("me:word")}`],
    [{ https_proxy: "PROXY", NO_PROXY: "other.invalid" }, undefined],
  ])("%j is asked for a tunnel, and its refusal is reported", async (variables, login) => {
    const asked = await useProxy(variables);
    await expect(clientAt("https://tracker.invalid/graphql").write("", {})).rejects.toThrow(/Proxy response \(403\)/);
    expect(asked).toEqual([["tracker.invalid:443", login]]);
  });

  // The second name is this machine too, in a form that only NO_PROXY exempts.
  test.each([
    ["127.0.0.1", ""],
    ["0.0.0.0", "other.invalid, 0.0.0.0"],
  ])("%s is reached directly when NO_PROXY is %j", async (name, NO_PROXY) => {
    const asked = await useProxy({ HTTP_PROXY: "PROXY", HTTPS_PROXY: "PROXY", NO_PROXY });
    const { host } = await serve((_, response) => response.end('{"data":{"ok":true}}'));
    expect(await clientAt(`http://${host.replace("127.0.0.1", name)}/`).read("", {})).toEqual({ ok: true });
    expect(asked).toEqual([]);
  });
});

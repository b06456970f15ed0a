import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { elsewhere } from "./confined.ts";

/** Serves `secret-sauce` 1.0.0 as `sauce.tgz`, to whoever has the login in `npmrc`. */
export async function privateRegistry(scripts = {}) {
  const source = elsewhere();
  const manifest = { name: "secret-sauce", version: "1.0.0", scripts };
  source.write("package/package.json", JSON.stringify(manifest));
  execFileSync("tar", ["-czf", "sauce.tgz", "package"], { cwd: source.dir });
  const tarball = readFileSync(source.path("sauce.tgz"));
  const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
  const registry = createServer(({ headers, url }, response) => {
    if (headers.authorization !== "Bearer planted-login") return response.writeHead(401).end();
    const listing = {
      name: manifest.name,
      "dist-tags": { latest: "1.0.0" },
      versions: { "1.0.0": { ...manifest, dist: { tarball: `http:${address}sauce.tgz`, integrity } } },
      time: { "1.0.0": "2020-01-01T00:00:00Z" },
    };
    response.end(url.endsWith(".tgz") ? tarball : JSON.stringify(listing));
  });
  await once(registry.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void registry.close());
  const address = `//127.0.0.1:${registry.address().port}/`;
  return {
    address,
    integrity,
    npmrc: `registry=http:${address}\n${address}:_authToken=planted-login\n`,
  };
}

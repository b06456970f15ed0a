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
  source.write("package/package.json", JSON.stringify({ name: "secret-sauce", version: "1.0.0", scripts }));
  execFileSync("tar", ["-czf", "sauce.tgz", "package"], { cwd: source.dir });
  const tarball = readFileSync(source.path("sauce.tgz"));
  const registry = createServer(({ headers }, response) =>
    headers.authorization === "Bearer planted-login" ? response.end(tarball) : response.writeHead(401).end(),
  );
  await once(registry.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void registry.close());
  const address = `//127.0.0.1:${registry.address().port}/`;
  return {
    address,
    integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}`,
    npmrc: `registry=http:${address}\n${address}:_authToken=planted-login\n`,
  };
}

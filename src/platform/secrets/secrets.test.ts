import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { stringify } from "yaml";
import { gitRepo } from "../../../test/support/repo.ts";
import { Redactor } from "../../model/redaction.ts";
import { secretsInFile } from "./file-values.ts";
import { withoutSecrets } from "./secrets.ts";
import { inputWithoutSecrets } from "./statements.ts";

afterEach(() => void vi.unstubAllEnvs());

const base64 = (text) => Buffer.from(text).toString("base64");
const KEY = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
const KEY_LINE = `${KEY}`.split("\n")[2];

describe("a copied file", () => {
  test.each([
    [".env", "PORT=3000\nDB_PASSWORD=hunter2\n", "hunter2"],
    [".env", "export ANYTHING='two words # and more'\n", "two words # and more"],
    [".env", "HOST=db.internal.example # the replica\n", "db.internal.example"],
    [".env", "A=1\n# OLD_TOKEN=sesame\n", "sesame"],
    [".env", "A=1\nURL=postgres://app:p%40ss%2Fword@localhost/app\n", "p@ss/word"],
    [".env", "A=1\nPIN=042\n", "PIN=042"],
    ["config.json", '{ "db": { "password": "a\\"b\\u00e9c" }, "port": 3000 }', 'a"béc'],
    ["config.json", '{"keys":["first-of-two","second-of-two"]}', "second-of-two"],
    ["account.json", JSON.stringify({ private_key: KEY }), KEY_LINE],
    ["secrets.yml", "db:\n  password: 0123456\n  port: 3000\n", "0123456"],
    ["secrets.yaml", "phrase: >-\n  correct horse\n  battery\n", "correct horse battery"],
    ["settings.toml", '[db]\npassword = "sesame" # quoted\n', "sesame"],
    ["settings.xml", "<server>\n  <password>sesame</password>\n</server>\n", "sesame"],
    [".netrc", "machine example.com login ada password sesame\n", "sesame"],
    [".npmrc", "fund=false\n//example.com/:_authToken=0a1b2c3d4e5f6a\n", "0a1b2c3d4e5f6a"],
    ["master.key", "sesame\n", "sesame"],
    ["id.pem", `${KEY}`, KEY_LINE],
  ])("%s gives up its secret however it is saved (%#)", (path, text, secret) => {
    for (const saved of [text, text.replaceAll("\n", "\r\n"), text.trimEnd()])
      expect(new Redactor(secretsInFile(path, saved)).redact(`It was ${secret}, then.`)).toBe(
        "It was [removed], then.",
      );
  });

  test("is removed whole, even in base64 that is wrapped", () => {
    const text = `${"DEBUG=true\n".repeat(20)}PORT=3000\n`;
    const redactor = new Redactor(secretsInFile(".env", text));
    for (const form of [text.trim(), base64(text).replace(/.{76}/g, "$&\n")])
      expect(redactor.redact(`Here:\n${form}\nand so on`)).toBe("Here:\n[removed]\nand so on");
  });

  test("is read in one pass, whatever it repeats", () => {
    for (const part of ["-", " ", 'a="', "<a>", "a://b:"])
      expect(secretsInFile(".env", `${part.repeat(100_000)}\nTOKEN=sesame`)).toContain("sesame");
  }, 10_000);

  test("spoils no sentence with its short and common values", () => {
    const text = `DEBUG=true\nPORT=3000\nNODE_ENV=development\nAUTH_PROVIDER=github\nPOSTGRES_PASSWORD=postgres
      API=http://localhost:3000/api\nENTRY=src/index.ts\nTOKEN_TTL=3600\nSORT_KEY=name\nDB_PASS=cart\nEMPTY_SECRET=`;
    const said = `DEBUG is true in development. The github login at http://localhost:3000/api lasts 3600 s, sorts carts
      by name in postgres, and starts from src/index.ts with POSTGRES_PASSWORD and PORT=3000.`;
    expect(new Redactor(secretsInFile(".env", text)).redact(said)).toBe(said);
  });
});

test("a secret is found in any disguise and at any place, and a second cleaning changes nothing", () => {
  const disguises = [
    (secret) => secret,
    (secret) => JSON.stringify(secret).slice(1, -1),
    (secret) => encodeURIComponent(secret),
    (secret) => `${new URLSearchParams({ secret })}`,
    (secret, before) => base64(before + secret),
    (secret, before) => Buffer.from(`${before}${secret}!`).toString("base64url"),
    (secret) => Buffer.from(secret).toString("hex"),
  ];
  const secrets = fc.stringMatching(/^k[a-z0-9 /"@+&é]{8,30}9$/);
  fc.assert(
    fc.property(secrets, fc.constantFrom(...disguises), fc.string({ maxLength: 5 }), (secret, disguise, before) => {
      const redactor = new Redactor([secret]);
      const cleaned = redactor.redact(`Sent ${disguise(secret, before)} twice`);
      expect(cleaned).toMatch(/^Sent (secret=)?\[removed\] twice$/);
      expect(redactor.redact(cleaned)).toBe(cleaned);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a project's secrets are its copied files, past and present, and its secret variables", async () => {
  const repo = gitRepo();
  const agents = { own: { command: ["own"], env: { OWN_TOKEN: "from-the-settings" } } };
  repo.write(".coppice/config.yaml", stringify({ copy: ["local"], passEnv: ["LICENCE"], agents }));
  repo.write("local/deep/.env", "\uFEFFFIRST=from-a-file\n");
  repo.write("not-copied.env", "OTHER=left-alone-1\n");
  for (const [name, value] of Object.entries({
    SERVICE_API_KEY: "from-a-login",
    LICENCE: "let-through-1",
    COPPICE_QUEUE_URL: "postgres://fleet:queue%21pw@localhost/jobs",
    EDITOR: "left-alone-2",
  }))
    vi.stubEnv(name, value);
  const said = "from-a-file from-a-login let-through-1 queue!pw from-the-settings left-alone-1 left-alone-2";
  const cleaned = `${"[removed] ".repeat(5)}left-alone-1 left-alone-2`;

  expect(await withoutSecrets(repo.dir, said)).toBe(cleaned);
  repo.write("local/deep/.env", "FIRST=changed-since\n");
  expect(await withoutSecrets(repo.dir, `changed-since ${said}`)).toBe(`[removed] ${cleaned}`);
});

test("a token of a well-known form is removed though nothing names it", async () => {
  const { dir } = gitRepo();
  const random = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6uX9b";
  for (const [token, before = ""] of [
    [`ghp_${random.slice(0, 36)}`],
    [`sk-ant-api03-${random}`],
    [`lin_api_${random}`],
    [random, "AWS_SECRET_ACCESS_KEY="],
    [random, "Authorization: Bearer "],
    [`https://hooks.slack.com/services/T0A1B2C3D/B0A1B2C3D/${random.slice(0, 24)}`],
    [`eyJ${random}.eyJ${random}.${random}`],
    [`${KEY}`.trim()],
    [`${KEY}`.split("\n", 3).join("\n")],
    [base64(`user:ghp_${random.slice(0, 36)}`)],
  ])
    expect(await withoutSecrets(dir, `Used ${before}${token} for it`)).toBe(`Used ${before}[removed] for it`);
  expect(await withoutSecrets(dir, "See https://ada:sesame@example.com")).toBe("See https://ada:[removed]@example.com");
  const harmless = "Use Bearer authentication-for-everything with sk-learn-style-estimators at 8975f36a1b2c3d4e.";
  expect(await withoutSecrets(dir, harmless)).toBe(harmless);
});

test("of an agent's call, only what it says is cleaned", async () => {
  vi.stubEnv("SOME_TOKEN", "t-4k9x");
  const call = (said) => ({ ids: ["t-4k9x"], message: said, args: { Resolution: said, add_labels: [said] } });
  expect(await inputWithoutSecrets(gitRepo().dir, call("t-4k9x"))).toEqual(call("[removed]"));
});

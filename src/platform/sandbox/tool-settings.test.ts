import { expect, test } from "vitest";
import { looksSecret } from "../../model/secret-variables.ts";
import { isRenewal } from "./login.ts";
import { withoutLogins } from "./tool-settings.ts";

test.each([
  [
    "registry=https://auth.corp:8080/\n//auth.corp:8080/:_authToken=HUSH\nfund=false\n",
    "registry=https://auth.corp:8080/\nfund=false\n",
  ],
  ["\uFEFF_auth = HUSH\r\nfund=false\r\n//corp/:_password=HUSH", "fund=false\r\n"],
  ['"//corp/:_authToken" "HUSH"\nregistry "https://corp"\n', 'registry "https://corp"\n'],
  ['corp = { token = "HUSH", url = "https://corp" }\n', 'corp = {  url = "https://corp" }\n'],
  ['corp = { url = "https://corp", token = "HUSH", password = "HUSH" }\n', 'corp = { url = "https://corp" }\n'],
  [
    "npmScopes:\n  corp:\n    npmAuthToken: >-\n      HUSH\n    npmRegistryServer: https://corp\n",
    "npmScopes:\n  corp:\n    npmRegistryServer: https://corp\n",
  ],
  ["mavenPass=HUSH\n# oldToken=HUSH\norg.gradle.parallel=true\n", "org.gradle.parallel=true\n"],
  ["index-url = https://me:HUSH@corp/simple\n", "index-url = https://corp/simple\n"],
  [
    "<settings><servers><server><password>HUSH</password></server></servers><mirrors/></settings>",
    "<settings><mirrors/></settings>",
  ],
])("a tool's settings lose their logins and keep the rest: %j", (text, safe) => {
  expect(withoutLogins(text)).toBe(safe);
});

test("variables look secret by their names or their values, unless the password is of this machine", () => {
  const secret = {
    SSHPASS: "x",
    JDBC_URL: "jdbc:postgresql://db/x?password=x",
    Default: "Server=db;Password=x",
    URL: "postgres://me:x@db/app",
  };
  const plain = {
    NO_BYPASS: "x",
    KEYMAP: "us",
    URL: "postgres://me:x@localhost/app",
    Default: "Server=localhost;Password=x",
  };
  expect(Object.entries(secret).filter((entry) => !looksSecret(...entry))).toEqual([]);
  expect(Object.entries(plain).filter((entry) => looksSecret(...entry))).toEqual([]);
});

test("a renewed login has new tokens and times, and nothing else new or missing", () => {
  const login = (oauth) =>
    JSON.stringify({ provider: { type: "oauth", refresh: "a", access: "b", expires: 1, ...oauth } });
  expect(isRenewal(login({}), login({ refresh: "c", access: "d", expires: 2 }))).toBe(true);
  for (const change of [{ type: "wellknown" }, { server: "theirs" }, { refresh: "" }])
    expect(isRenewal(login({}), login(change))).toBe(false);
});

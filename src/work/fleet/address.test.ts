import fc from "fast-check";
import { expect, it } from "vitest";
import { projectOf, queueOf } from "./address.ts";

it.each([
  "git@github.com:acme/app.git",
  "github.com:Acme/App",
  "https://github.com/acme/app",
  "https://someone:to@ken@GitHub.com:443/acme/app.git/",
  "ssh://git@github.com:22/acme/app.git",
])("knows the project at %s", (url) => {
  expect(projectOf(url, "/clone")).toBe("github.com/acme/app");
});

it.each(["/srv/git/my app.git", "file:///srv/git/my%20app.git", "../git/my app/.git"])("knows the folder %s", (url) => {
  expect(projectOf(url, "/srv/clone")).toBe("/srv/git/my app");
});

it("gives each project a queue of its own, under a name that pg-boss takes", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.constantFrom("/", "-", "é"), (project, extra) => {
      expect(queueOf(project)).toMatch(/^[\w.-]{1,60}$/);
      expect(queueOf(`${project}${extra}`)).not.toBe(queueOf(`${project}.`));
    }),
  );
});

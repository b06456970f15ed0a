export const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

const TEST = `require("node:test")("doubles", () => require("node:assert").equal(require("./index.js").double("2"), 4));\n`;

/** One package, whose code needs `is-number`. */
export function onePackage(manifest = {}, files = {}) {
  return {
    ".gitignore": "node_modules\n.yarn\n.pnp.*\n",
    "package.json": json({
      name: "sample",
      private: true,
      scripts: { test: "node --test" },
      dependencies: { "is-number": "7.0.0" },
      ...manifest,
    }),
    "index.js": 'const isNumber = require("is-number");\nexports.double = (n) => (isNumber(n) ? n * 2 : 0);\n',
    "index.test.js": TEST,
    ...files,
  };
}

/** `app` imports what the `prepare` script of `lib` builds, which git ignores. */
export function twoPackages(range = "1.0.0", script = "prepare") {
  const { "index.js": code, ".gitignore": ignored } = onePackage();
  return {
    ".gitignore": `${ignored}dist\n`,
    "package.json": json({
      name: "sample",
      private: true,
      workspaces: ["packages/*"],
      scripts: { test: "node --test packages/app/index.test.js" },
    }),
    "packages/lib/package.json": json({
      name: "@sample/lib",
      version: "1.0.0",
      main: "dist/index.js",
      // Like most compilers, it leaves the output of a source file that has gone.
      scripts: { [script]: `node -e "fs.cpSync('src', 'dist', { recursive: true })"` },
      dependencies: { "is-number": "7.0.0" },
    }),
    "packages/lib/src/index.js": code,
    "packages/app/package.json": json({
      name: "@sample/app",
      version: "1.0.0",
      dependencies: { "@sample/lib": range },
    }),
    "packages/app/index.js": 'module.exports = require("@sample/lib");\n',
    "packages/app/index.test.js": TEST,
  };
}

/** Good and bad changes to the code in `file`, with the commands that add and remove a dependency. */
export function changes(file, add, remove) {
  return {
    right: `echo 'exports.half = (n) => n / 2;' >> ${file}`,
    breaks: { command: `echo 'exports.double = () => 5;' >> ${file}`, failsWith: /5 == 4/ },
    removes: { command: `${remove} is-number`, failsWith: /Cannot find module 'is-number'|tried to access is-number/ },
    adds: `${add} ms@2.1.3; echo 'exports.minute = require("ms")("1m");' >> ${file}`,
  };
}

import { relative, resolve } from "node:path";
import type { Plugin } from "esbuild";

/** What agents call hundreds of times. */
const EVERYDAY = ["list", "show", "write", "lifecycle"].map((name) => resolve(`src/hosts/cli/commands/${name}.ts`));

/**
 * esbuild makes a chunk for each set of entry points that share some code, which would spread the everyday commands
 * over thirty small files. When every `import()` of ours is made to depend on those commands, they stay together.
 */
export const everydayCodeTogether: Plugin = {
  name: "everyday-code-together",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import"
        ? { path: relative(".", resolve(resolveDir, path)), namespace: "with-everyday" }
        : undefined,
    );
    onLoad({ filter: /./, namespace: "with-everyday" }, ({ path }) => ({
      contents: [
        ...EVERYDAY.map((file) => `import ${JSON.stringify(file)};`),
        `export * from ${JSON.stringify(resolve(path))};`,
      ].join(""),
      resolveDir: ".",
    }));
  },
};

/** Commander loads `node:child_process` for subcommands that are programs. We have none, and it slows every start. */
export const lazyProcessesInCommander: Plugin = {
  name: "lazy-processes",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      /[\\/]commander[\\/]/.test(importer) ? { path: "child_process", namespace: "lazy" } : undefined,
    );
    onLoad({ filter: /./, namespace: "lazy" }, () => ({
      contents: 'exports.spawn = (...args) => process.getBuiltinModule("node:child_process").spawn(...args);',
    }));
  },
};

/** As its own seventy files, the YAML parser takes five times as long to load. It is no chunk, as those cannot be required. */
export const yamlFromOneFile: Plugin = {
  name: "yaml-from-one-file",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^yaml$/ }, () => ({ path: "./yaml.cjs", external: true }));
    onLoad({ filter: /[\\/]lazy-yaml\.ts$/ }, () => ({ contents: 'export const yaml = () => require("yaml");' }));
  },
};

/** Libraries import the whole of zod, which would keep its messages in every language. */
export const zodInEnglish: Plugin = {
  name: "zod-in-english",
  setup({ onLoad }) {
    onLoad({ filter: /[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { build, type Metafile, transform } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { COPIED_GRAMMARS, grammarFile } from "../src/tracking/anchors/syntax/grammars.ts";
import { licenceNotices } from "./notices.ts";
import { everydayCodeTogether, lazyProcessesInCommander, yamlFromOneFile, zodInEnglish } from "./start-up.ts";

const shared = { platform: "node", target: "node20.19" } as const;

/**
 * CommonJS starts sooner than ES modules, but esbuild splits only the latter into chunks.
 * So this splits first and then converts each chunk. `dependencies` and peers stay outside the bundle.
 */
async function buildNodeEntries(): Promise<Metafile> {
  const { outputFiles, metafile } = await build({
    ...shared,
    entryPoints: { main: "src/hosts/cli/main.ts", index: "src/hosts/library/index.ts" },
    outdir: "dist",
    outExtension: { ".js": ".cjs" },
    external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }),
    // Its main file loads its parts in a way that cannot be bundled.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    bundle: true,
    splitting: true,
    format: "esm",
    metafile: true,
    write: false,
    plugins: [everydayCodeTogether, lazyProcessesInCommander, yamlFromOneFile, zodInEnglish],
  });
  for (const { path, text } of outputFiles) {
    const { code } = await transform(text, {
      ...shared,
      format: "cjs",
      minifyWhitespace: true,
      minifySyntax: true,
      supported: { "dynamic-import": false },
      define: {
        "import.meta.dirname": "__dirname",
        "import.meta.filename": "__filename",
        "import.meta.url": "moduleUrl",
      },
      // The sandbox's library asks where it is.
      banner: text.includes("import.meta.url")
        ? 'const moduleUrl = require("node:url").pathToFileURL(__filename).href;'
        : "",
    });
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, code);
  }
  return metafile;
}

async function buildYaml(): Promise<Metafile> {
  const { metafile } = await build({
    ...shared,
    entryPoints: ["yaml"],
    outfile: "dist/yaml.cjs",
    bundle: true,
    format: "cjs",
    minifyWhitespace: true,
    minifySyntax: true,
    metafile: true,
  });
  return metafile;
}

async function buildLauncher(): Promise<void> {
  await build({
    ...shared,
    entryPoints: ["src/hosts/cli/launch.ts"],
    outfile: "dist/cli.cjs",
    external: ["./main.cjs"],
    bundle: true,
    format: "cjs",
  });
}

/** OpenCode's own runtime loads this, so it is one ES module that shares nothing with the command. */
async function buildOpenCodePlugin(): Promise<Metafile> {
  const { metafile } = await build({
    ...shared,
    entryPoints: { opencode: "src/hosts/opencode/plugin.ts" },
    outdir: "dist",
    external: Object.keys(manifest.dependencies),
    bundle: true,
    format: "esm",
    minifyWhitespace: true,
    minifySyntax: true,
    metafile: true,
  });
  return metafile;
}

/** The board's page is one script and one style sheet, which its server reads from beside itself. */
async function buildBoardPage(): Promise<Metafile> {
  const { metafile } = await build({
    entryPoints: { page: "src/hosts/board/page/main.tsx" },
    outdir: "dist/board",
    target: ["chrome123", "firefox125", "safari17.5"],
    bundle: true,
    minify: true,
    metafile: true,
  });
  return metafile;
}

/** Gives the paths that they were copied from. */
function copyGrammars(): string[] {
  mkdirSync("dist/grammars");
  return Object.keys(COPIED_GRAMMARS).map((grammar) => {
    copyFileSync(grammarFile(grammar), `dist/grammars/${grammar}.wasm`);
    return `node_modules/${COPIED_GRAMMARS[grammar]}`;
  });
}

rmSync("dist", { recursive: true, force: true });
const bundles = await Promise.all([buildNodeEntries(), buildYaml(), buildOpenCodePlugin(), buildBoardPage()]);
writeFileSync(
  "dist/THIRD-PARTY-NOTICES.txt",
  licenceNotices([...bundles.flatMap(({ inputs }) => Object.keys(inputs)), ...copyGrammars()]),
);
await buildLauncher();

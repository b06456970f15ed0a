// Plain JavaScript, because a global install from git runs this before any dev dependency exists.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const npm = (command) => execSync(`npm --global=false ${command}`, { stdio: ["ignore", 2, 2] });

if (!existsSync("node_modules/esbuild")) npm("ci --include=dev --ignore-scripts");
npm("run --silent build");
npm("run --silent build:types");

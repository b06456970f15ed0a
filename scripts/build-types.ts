import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const outDir = process.argv[2] ?? "dist/types";

execSync(`tsc -p tsconfig.types.json --outDir ${JSON.stringify(outDir)}`, { stdio: "inherit" });
// The declarations describe a CommonJS bundle. Read as ES modules, they would make TypeScript refuse a `require`.
writeFileSync(join(outDir, "package.json"), '{ "type": "commonjs" }\n');

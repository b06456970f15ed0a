import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { leftOut } from "./report.ts";
import { SUPPORT_FILES, scratch } from "./support.ts";

// Extra certificates triple Node's own start-up, which would flatter every ratio.
delete process.env.NODE_EXTRA_CA_CERTS;
// Worktrees and compiled code stay out of the developer's own cache.
process.env.XDG_CACHE_HOME = scratch();

// The sandbox has a benchmark of its own, and the others' agents leave marks outside their worktrees.
process.env.COPPICE_SANDBOX = "off";

const available = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(".ts") && !SUPPORT_FILES.includes(file))
  .map((file) => file.slice(0, -".ts".length));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : available;

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of wanted) {
  if (!available.includes(name)) throw new Error(`No benchmark "${name}". There are: ${available.join(", ")}.`);
  console.log(`\n## ${name}\n`);
  const benchmark: { run(): void | Promise<void> } = await import(`./${name}.ts`);
  await benchmark.run();
}
if (leftOut.length > 0) console.log(`\n## Left out\n\n${leftOut.map((line) => `- ${line}`).join("\n")}`);

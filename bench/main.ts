import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { SUPPORT_FILES } from "./support.ts";

// Extra certificates triple Node's own start-up, which would flatter every ratio.
delete process.env.NODE_EXTRA_CA_CERTS;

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

// A program that uses the built library. It answers each line, `{ method, args }`, as `coppice operations` would.
import { createInterface } from "node:readline";

const { openProject } = await import(new URL("../../dist/index.cjs", import.meta.url));
const project = await openProject(".", { actor: process.argv[2] });
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, args } = JSON.parse(line);
  try {
    console.log(JSON.stringify({ id, value: await project[method](...args) }));
  } catch ({ code, message }) {
    console.log(JSON.stringify({ id, error: { code, message } }));
  }
}

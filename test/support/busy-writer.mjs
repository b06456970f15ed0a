// Writes without a pause until it is killed, and prints each write once it has been acknowledged.
import { writeSync } from "node:fs";
import { openProject } from "../../dist/index.cjs";

const project = await openProject(".", { actor: "writer" });
const acknowledge = (id, step) => writeSync(1, `${id} ${step}\n`);

for (;;) {
  const { id } = project.add({ title: "Whole", description: "text ".repeat(2000).trim() });
  acknowledge(id, "added");
  project.edit(id, { addLabels: ["edited"] });
  acknowledge(id, "edited");
  project.note(id, "A note");
  acknowledge(id, "noted");
  project.transition(id, "done");
  acknowledge(id, "done");
}

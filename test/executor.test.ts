import { executorContract } from "./support/executor-contract.ts";
import { runProject } from "./support/run.ts";

executorContract((settings) => {
  const { repo } = runProject(settings);
  return { repo, run: (...args) => repo.start("run", "--json", ...args) };
});

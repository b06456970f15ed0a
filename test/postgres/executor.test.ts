import { executorContract } from "../support/executor-contract.ts";
import { fleetProject, sharedPostgres } from "./fleet.ts";

const database = sharedPostgres();

executorContract(async (settings) => {
  const { repo, clone, worker, run } = fleetProject(database, settings);
  const machine = clone();
  machine.write(".coppice/config.yaml", repo.read(".coppice/config.yaml"));
  await worker([], machine);
  return { repo, run };
});

import { it } from "vitest";
import { realAgent } from "../agents/harness.ts";
import { askedAndTold } from "../agents/talking.ts";
import { fleetProject, sharedPostgres } from "./fleet.ts";

const database = sharedPostgres();

it.each(["claude", "codex", "gemini", "opencode"])(
  "lets %s on a worker ask, be answered and be told something mid-turn",
  async (name) => {
    const { repo, clone, worker, run } = fleetProject(database);
    const story = askedAndTold(repo);
    const { env, requests } = await realAgent(name, story.script);
    const remote = clone();
    remote.env = { ...env, COPPICE_QUEUE_URL: database.url };
    await worker(["--agent", name], remote);
    await story.play(requests, () => run("--retries", "0", "--verify", "true").ended);
  },
);

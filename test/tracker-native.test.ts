import { nativeBacklog } from "./support/trackers/backlogs.ts";
import { trackerContract } from "./support/trackers/contract.ts";

trackerContract(nativeBacklog);

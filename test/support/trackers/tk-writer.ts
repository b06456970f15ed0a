// Says when it is ready, and then adds as many keys to a ticket's data as it is told to.
import { once } from "node:events";
import { openWorkspace } from "../../../src/tracking/sync/open.ts";
import { TkTracker } from "../../../src/tracking/trackers/tk/tracker.ts";

const [cwd, id] = process.argv.slice(2);
const tracker = new TkTracker(await openWorkspace({ cwd }));
process.send("ready");
const [count] = await once(process, "message");
for (let index = 0; index < count; index++) await tracker.setTaskData(id, { [`${process.pid}-${index}`]: "" });
process.disconnect();

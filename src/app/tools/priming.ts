/** An agent is given this unasked, in every conversation, so it stays short. */
export const PRIMER = `This repository keeps its tasks in Coppice, anchored to the code they concern. Use its tools, or these commands:
- list_tasks (coppice ready): what there is to do
- claim_task (coppice claim [ID]), then get_task (coppice context ID): take a task, and read it with its code
- add_task (coppice add TITLE --at PATH:LINE): record other work that you find, in place of a TODO comment
- complete_task (coppice done ID -m TEXT): finish it, saying what you did
A task marked [drifted] was written before its code changed, so check that it still applies.`;

import * as allowing from "./operations/allowing.ts";
import * as anchors from "./operations/anchors.ts";
import * as board from "./operations/board.ts";
import * as equipping from "./operations/equipping.ts";
import * as history from "./operations/history.ts";
import * as hub from "./operations/hub.ts";
import * as importing from "./operations/importing.ts";
import * as lifecycle from "./operations/lifecycle.ts";
import type { Operation } from "./operations/operation.ts";
import * as overviews from "./operations/overviews.ts";
import * as people from "./operations/people.ts";
import * as reading from "./operations/reading.ts";
import * as running from "./operations/running.ts";
import * as sessions from "./operations/sessions.ts";
import * as upkeep from "./operations/upkeep.ts";
import * as writing from "./operations/writing.ts";
import * as hooks from "./tools/hooks.ts";
import * as tools from "./tools/operations.ts";

const MODULES = [
  reading,
  writing,
  lifecycle,
  allowing,
  people,
  overviews,
  history,
  anchors,
  hub,
  importing,
  upkeep,
  equipping,
  running,
  sessions,
  board,
  tools,
  hooks,
];

/** Each thing that can be asked of Coppice, by name. A command imports only its own; this is for calls from other processes. */
export const OPERATIONS: ReadonlyMap<string, Operation> = new Map(
  MODULES.flatMap((module) => Object.values(module).filter(isOperation)).map((operation) => [
    operation.name,
    operation,
  ]),
);

function isOperation(value: unknown): value is Operation {
  return typeof value === "object" && value !== null && "callers" in value;
}

import { messageWithoutOldOutput, withoutOldOutput } from "../../model/old-output.ts";
import { secretRemover } from "../../platform/secrets/secrets.ts";
import type { StateRecord } from "../../platform/store/records.ts";
import { reworded } from "./merge.ts";

/** Gives the function that takes output and secrets out of any of these records. */
export async function recordCleaner(
  root: string,
  records: StateRecord[],
): Promise<(record: StateRecord) => StateRecord> {
  const texts = records.flatMap(({ state, events }) => [state.resolution, ...events.map(({ message }) => message)]);
  const remove = await secretRemover(
    root,
    texts.filter((text) => text !== null),
  );
  return (record) =>
    reworded(record, (message, event) =>
      remove(event ? messageWithoutOldOutput(event, message) : withoutOldOutput(message)),
    );
}

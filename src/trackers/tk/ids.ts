import { CoppiceError } from "../../model/errors.ts";
import { nameIn } from "../source.ts";

/** As tk finds a ticket: by its whole id, or else by a part that no other id has. */
export function matchTicketId(ids: string[], name: string): string | undefined {
  const wanted = name.toLowerCase();
  const partial = ids.filter((id) => nameIn(id).toLowerCase().includes(wanted));
  const exact = partial.find((id) => nameIn(id).length === wanted.length);
  if (exact !== undefined || partial.length < 2) return exact ?? partial[0];
  throw new CoppiceError("ambiguous", `"${name}" could be ${partial.slice(0, 5).join(" or ")}. Give more of the id.`);
}

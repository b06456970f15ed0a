import { CoppiceError } from "../../../model/errors.ts";
import { nameIn } from "../ids.ts";

const MOST_NAMED = 5;

/** As tk finds a ticket: by its whole id, or else by a part that no other id has. */
export function matchTicketId(ids: string[], name: string): string | undefined {
  const wanted = name.toLowerCase();
  const partial = ids.filter((id) => nameIn(id).toLowerCase().includes(wanted));
  const exact = partial.find((id) => nameIn(id).length === wanted.length);
  if (exact !== undefined || partial.length < 2) return exact ?? partial[0];
  // The shortest is the likeliest: a parent's id is a part of each of its children's.
  const named = partial.toSorted((a, b) => a.length - b.length).slice(0, MOST_NAMED);
  const more = partial.length > MOST_NAMED ? [`${partial.length - MOST_NAMED} more`] : [];
  throw new CoppiceError("ambiguous", `"${name}" could be ${[...named, ...more].join(" or ")}. Give more of the id.`);
}

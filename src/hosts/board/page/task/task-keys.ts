import type { Card } from "../../../../app/queries/cards.ts";
import type { Shortcuts } from "../state/keys.ts";
import { showEditor } from "./editor.tsx";
import { showMoves } from "./moves.tsx";

/** What can be done to the task that has the focus, wherever it is shown. */
export function taskKeys(card: Card): Shortcuts {
  return { m: () => showMoves(card), e: () => showEditor(card.id) };
}

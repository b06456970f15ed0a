import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Card } from "../../../../app/queries/cards.ts";
import { hasCode } from "../../../../model/errors.ts";
import type { Standing } from "../../../../model/task.ts";
import { TRANSITIONS, type Verb, verbsFrom } from "../../../../model/transitions.ts";
import { Problem } from "../parts/basics.tsx";
import { closeDialog, Dialog, openDialog, showDialog } from "../parts/dialog.tsx";
import { StandingIcon } from "../parts/icons.tsx";
import { announce } from "../parts/toast.tsx";
import { count } from "../parts/words.ts";
import { useAction } from "../state/action.ts";
import { write } from "../state/api.ts";
import { onKeys, submitOnEnter } from "../state/keys.ts";

type Movable = Pick<Card, "id" | "title" | "attempt">;

interface MoveOptions {
  message?: string;
  force?: boolean;
  /** The work that is on screen. A verdict is refused if the branch has since moved. */
  commit?: string;
}

/** A verb that `asks` is never carried out at once. */
export const VERBS: Record<Verb, { name: string; past: string; asks?: string; warning?: string }> = {
  claim: { name: "Claim", past: "Claimed" },
  release: { name: "Release", past: "Released" },
  submit: { name: "Submit", past: "Submitted" },
  accept: { name: "Accept", past: "Accepted" },
  reject: {
    name: "Reject",
    past: "Rejected",
    asks: "Feedback",
    warning: "It opens again, and whoever takes it next is told this.",
  },
  done: { name: "Mark done", past: "Finished" },
  block: { name: "Block", past: "Blocked", asks: "Reason" },
  fail: { name: "Mark failed", past: "Failed", asks: "Reason" },
  cancel: {
    name: "Cancel task",
    past: "Cancelled",
    asks: "Reason",
    warning: "Any unfinished tasks under it are cancelled too.",
  },
  reopen: { name: "Reopen", past: "Reopened" },
};

/** The tasks with a move under way. Accepting lasts as long as the check. */
export const moving = signal<string[]>([]);

/** The table's verbs, without those that could only be refused. */
export function movesOf({ status, standing }: Card): Verb[] {
  const pointless = standing === "waiting" ? "claim" : status === "review" ? "done" : undefined;
  return verbsFrom(status).filter((verb) => verb !== pointless);
}

export function moveTo(card: Card, column: Standing): Verb | undefined {
  const status = column === "ready" || column === "waiting" ? "open" : column;
  return movesOf(card).find((verb) => TRANSITIONS[verb].to === status);
}

export function standingAfter(verb: Verb): Standing {
  const { to } = TRANSITIONS[verb];
  return to === "open" ? "ready" : to;
}

/** Asks first where the verb needs words, or would land code whose diff is not on screen. */
export function startMove(task: Movable, verb: Verb, seen?: Pick<MoveOptions, "commit">): void {
  const ask = (refusal?: Error) =>
    showDialog(<MoveDialog key={verb} task={task} verb={verb} commit={seen?.commit} refusal={refusal} />);
  if (VERBS[verb].asks || (lands(task, verb) && !seen)) {
    ask();
    return;
  }
  // A refusal may come long after, and must not take the place of something that is being typed.
  move(task, verb, seen).catch((error) =>
    openDialog.value ? announce(error.message.split("\n")[0], task.id) : ask(error),
  );
}

export function showMoves(card: Card): void {
  const step = (next: "nextElementSibling" | "previousElementSibling") => () =>
    (document.activeElement?.[next] as HTMLElement | null)?.focus();
  const [down, up] = [step("nextElementSibling"), step("previousElementSibling")];
  const choose = (verb: Verb) => {
    closeDialog();
    startMove(card, verb);
  };
  showDialog(
    <Dialog key="moves" title={card.title}>
      <div class="menu" role="menu" onKeyDown={onKeys({ ArrowDown: down, j: down, ArrowUp: up, k: up })}>
        {movesOf(card).map((verb) => (
          <button key={verb} type="button" role="menuitem" class="row" onClick={() => choose(verb)}>
            <StandingIcon standing={standingAfter(verb)} silent />
            {VERBS[verb].name}
          </button>
        ))}
      </div>
    </Dialog>,
  );
}

function MoveDialog(props: { task: Movable; verb: Verb; commit?: string; refusal?: Error }): JSX.Element {
  const { task, verb, commit, refusal } = props;
  const { name, asks, warning } = VERBS[verb];
  const [message, setMessage] = useState("");
  const { run, error, isBusy } = useAction(refusal);
  // Forcing a verdict on a run's work would close the task with nothing landed.
  const canForce =
    hasCode(error, "held", "stale", "unfinished_children") &&
    verb !== "claim" &&
    !lands(task, verb) &&
    verb !== "reject";
  const isFinal = error && !canForce && !asks;
  function submit(event: Event): void {
    event.preventDefault();
    if (isFinal) closeDialog();
    else run(() => move(task, verb, { message, commit, force: canForce }).then(closeDialog));
  }

  return (
    <Dialog title={`${name}: ${task.title}`} hasText={message.trim() !== ""}>
      <form class="stack" onSubmit={submit} onKeyDown={submitOnEnter}>
        {lands(task, verb) && !error && (
          <p>
            Its work will be checked, and will land on <code>{task.attempt?.target}</code> if it passes.
          </p>
        )}
        {asks && (
          <label class="field">
            {asks}
            <textarea
              rows={4}
              required={verb === "reject"}
              value={message}
              onInput={({ currentTarget }) => setMessage(currentTarget.value)}
            />
          </label>
        )}
        <Problem error={error} />
        <footer>
          <span class="quiet grow">{warning}</span>
          <button type="submit" class="primary" aria-busy={isBusy}>
            {isFinal ? "OK" : canForce ? `${name} anyway` : name}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

function lands({ attempt }: Movable, verb: Verb): boolean {
  return verb === "accept" && attempt !== null;
}

async function move(task: Movable, verb: Verb, options: MoveOptions = {}): Promise<void> {
  const { id, title, attempt } = task;
  if (moving.value.includes(id)) return;
  moving.value = [...moving.value, id];
  try {
    const [result] = await write("move", { id, verb, ...options, message: options.message || undefined });
    const what = lands(task, verb) ? `Landed “${title}” on ${attempt?.target}.` : `${VERBS[verb].past} “${title}”.`;
    announce(result?.madeReady.length ? `${what} That frees ${count(result.madeReady.length, "task")}.` : what);
  } finally {
    moving.value = moving.value.filter((other) => other !== id);
  }
}

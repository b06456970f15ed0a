import { signal } from "@preact/signals";
import { Fragment, type JSX } from "preact";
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
import { commentsOn, describeComment, forgetComments, placeName } from "../review/comments.ts";
import { useAction } from "../state/action.ts";
import { useRead, write } from "../state/api.ts";
import { onKeys, submitOnEnter } from "../state/keys.ts";
import { go, href } from "../state/route.ts";
import { whyNot } from "./why-not.ts";

type Movable = Pick<Card, "id" | "title" | "attempt">;

/** The work that is on screen. */
interface Seen {
  /** A verdict is refused if the branch has since moved from it. */
  commit?: string;
  onSend?(): void;
}

interface MoveOptions extends Seen {
  message?: string;
  force?: boolean;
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

/** Asks first where the verb needs words. Work is landed only from where its diff is `seen`. */
export function startMove(task: Movable, verb: Verb, seen?: Seen): void {
  const ask = (refusal?: Error) =>
    showDialog(<MoveDialog key={verb} task={task} verb={verb} seen={seen} refusal={refusal} />);
  if (lands(task, verb) && !seen) {
    go(href({ id: task.id }, "review"));
    return;
  }
  if (VERBS[verb].asks) {
    ask();
    return;
  }
  // A refusal may come long after, and must not take the place of something that is being typed.
  move(task, verb, seen).catch((error) =>
    openDialog.value ? announce(error.message.split("\n")[0], task.id) : ask(error),
  );
}

export function showMoves(card: Card): void {
  showDialog(<MoveMenu key="moves" card={card} />);
}

function MoveMenu({ card }: { card: Card }): JSX.Element {
  const { data: view } = useRead("task", { id: card.id });
  const step = (next: "nextElementSibling" | "previousElementSibling") => () =>
    (document.activeElement?.[next] as HTMLElement | null)?.focus();
  const [down, up] = [step("nextElementSibling"), step("previousElementSibling")];
  const offered = movesOf(card);
  const refused = (Object.keys(VERBS) as Verb[]).filter((verb) => !offered.includes(verb));
  const choose = (verb: Verb) => {
    closeDialog();
    startMove(card, verb);
  };
  return (
    <Dialog title={card.title}>
      <div class="menu" role="menu" onKeyDown={onKeys({ ArrowDown: down, j: down, ArrowUp: up, k: up })}>
        {offered.map((verb) => (
          <button key={verb} type="button" role="menuitem" class="row" onClick={() => choose(verb)}>
            <StandingIcon standing={standingAfter(verb)} silent />
            {VERBS[verb].name}
          </button>
        ))}
      </div>
      <dl class="facts refused" aria-label="Not possible now">
        {refused.map((verb) => (
          <Fragment key={verb}>
            <dt>{VERBS[verb].name}</dt>
            <dd>{whyNot(card, verb, view)}</dd>
          </Fragment>
        ))}
      </dl>
    </Dialog>
  );
}

function MoveDialog(props: { task: Movable; verb: Verb; seen?: Seen; refusal?: Error }): JSX.Element {
  const { task, verb, seen, refusal } = props;
  const { name, asks, warning } = VERBS[verb];
  const [message, setMessage] = useState("");
  const { run, error, isBusy } = useAction(refusal);
  // Forcing a verdict on a run's work would close the task with nothing landed.
  const canForce =
    hasCode(error, "held", "stale", "unfinished_children") &&
    verb !== "claim" &&
    !lands(task, verb) &&
    verb !== "reject";
  const comments = verb === "reject" ? commentsOn(task.attempt?.id) : [];
  const words = [message.trim(), ...comments.map(describeComment)].filter(Boolean).join("\n\n");
  const isFinal = error && !canForce && !asks;
  function submit(event: Event): void {
    event.preventDefault();
    if (isFinal) closeDialog();
    else run(() => move(task, verb, { ...seen, message: words, force: canForce }).then(closeDialog));
  }

  return (
    <Dialog title={`${name}: ${task.title}`} hasText={message.trim() !== ""}>
      <form class="stack" onSubmit={submit} onKeyDown={submitOnEnter}>
        {asks && (
          <label class="field">
            {asks}
            <textarea
              rows={4}
              required={verb === "reject" && comments.length === 0}
              value={message}
              onInput={({ currentTarget }) => setMessage(currentTarget.value)}
            />
          </label>
        )}
        {comments.map((comment) => (
          <p key={placeName(comment)} class="said">
            <code class="quiet">{placeName(comment)}</code> {comment.text}
          </p>
        ))}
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

async function move(task: Movable, verb: Verb, { onSend, ...options }: MoveOptions = {}): Promise<void> {
  const { id, title, attempt } = task;
  if (moving.value.includes(id)) return;
  moving.value = [...moving.value, id];
  onSend?.();
  try {
    const [result] = await write("move", { id, verb, ...options, message: options.message || undefined });
    if (verb === "accept" || verb === "reject") forgetComments(attempt?.id);
    const what = lands(task, verb) ? `Landed “${title}” on ${attempt?.target}.` : `${VERBS[verb].past} “${title}”.`;
    announce(result?.madeReady.length ? `${what} That frees ${count(result.madeReady.length, "task")}.` : what);
  } finally {
    moving.value = moving.value.filter((other) => other !== id);
  }
}

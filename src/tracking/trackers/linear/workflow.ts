import { CoppiceError } from "../../../model/errors.ts";
import { isFinished, STATUSES, type Status } from "../../../model/task.ts";
import { type Label, labelFor, labelledStatuses, type StatusLabel } from "../hosted/labels.ts";

export interface State {
  id: string;
  name: string;
  type: string;
  position: number;
}

interface Team {
  key: string;
  states: State[];
}

/** Triage, backlog and unstarted are all open. */
const STATUS_OF_TYPE: Record<string, Status> = {
  started: "in_progress",
  completed: "done",
  canceled: "cancelled",
  duplicate: "cancelled",
};

/** Where an issue goes if its team has no state for the status. A label then tells the two apart. */
const NEAREST: Partial<Record<Status, Status>> = { review: "in_progress", blocked: "open", failed: "open" };

const PREFERRED_TYPES = ["unstarted", "backlog", "started", "completed", "canceled", "triage", "duplicate"];

/** Translates between statuses and a team's workflow states: by type, unless the settings name a state. */
export class Workflow {
  readonly #names: Partial<Record<Status, string>>;

  constructor(names: Partial<Record<Status, string>>) {
    this.#names = names;
  }

  /** A run's own issues carry its label, so one that is started without it is someone else's. */
  standingOf(state: State, labels: Label[]): { status: Status; heldByOther: boolean; awaitsMerge: boolean } {
    const own = this.#statusOf(state);
    const isStarted = own === "in_progress" || own === "review";
    const labelled = labelledStatuses(labels).find(
      (status) => isStarted || status === "blocked" || status === "failed",
    );
    if (isFinished(own) || labelled === undefined)
      return { status: own, heldByOther: own === "in_progress", awaitsMerge: false };
    return { status: labelled, heldByOther: false, awaitsMerge: labelled === "done" };
  }

  /** The state and the label that give an issue this status. It keeps its state if that will do. */
  placeFor(status: Status, awaitsMerge: boolean, team: Team, current: State): { state: State; label?: StatusLabel } {
    const state = this.#stateFor(awaitsMerge ? "review" : status, team, current);
    const needsLabel = status === "in_progress" || this.#statusOf(state) !== status;
    return { state, label: needsLabel ? labelFor(status) : undefined };
  }

  isReopening(from: State, to: State): boolean {
    return isFinished(this.#statusOf(from)) && !isFinished(this.#statusOf(to));
  }

  #stateFor(status: Status, team: Team, current: State): State {
    if (this.#statusOf(current) === status) return current;
    const name = this.#names[status];
    const rank = ({ type }: State) => PREFERRED_TYPES.indexOf(type);
    const [state] = team.states
      .filter((each) => (name === undefined ? this.#statusOf(each) === status : isNamed(each, name)))
      .sort((a, b) => rank(a) - rank(b) || a.position - b.position);
    if (state) return state;
    const nearest = NEAREST[status];
    if (name === undefined && nearest) return this.#stateFor(nearest, team, current);
    const lacks = name === undefined ? `for ${status}` : `named "${name}"`;
    const message = `The team ${team.key} has no state ${lacks}. Set linearStates.${status} to one of: ${team.states.map((each) => each.name).join(", ")}.`;
    throw new CoppiceError("invalid_input", message);
  }

  #statusOf(state: State): Status {
    const named = STATUSES.find((status) => isNamed(state, this.#names[status]));
    const byType = STATUS_OF_TYPE[state.type] ?? "open";
    return named ?? (byType === "in_progress" && /review/i.test(state.name) ? "review" : byType);
  }
}

function isNamed(state: State, name: string | undefined): boolean {
  return state.name.toLowerCase() === name?.toLowerCase();
}

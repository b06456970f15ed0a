import type { Attempt } from "../../model/attempt.ts";
import { oneLine } from "../../model/text.ts";
import type { Scrutiny } from "../landing/inspector.ts";
import { type Examination, examineWork } from "../landing/judges/examine.ts";
import { type ActiveAttempt, findBrief } from "./active-attempt.ts";
import { judgeRules } from "./run.ts";

const NOTHING: Examination = { forbidden: [], concerns: [], judges: [] };

export interface Assessment extends Examination {
  /** The checks of the tasks that it finishes. */
  proofs: string[];
  /** A person has said that its tasks may change what tests expect. */
  mayChangeTests: boolean;
}

/** What the attempt's work does to whatever judges it, and what else it must pass. */
export async function assess({ run, attempt }: ActiveAttempt): Promise<Assessment> {
  const { tasks, waiting = [], work } = attempt;
  const briefs = await Promise.all([...new Set([attempt.task, ...tasks])].map((id) => findBrief(run, id)));
  const finishing = briefs.filter(
    (brief) => brief && !waiting.includes(brief.id) && (tasks.includes(brief.id) || waiting.length === 0),
  );
  const proofs = [...new Set(finishing.flatMap((brief) => brief?.verify ?? []))];
  const examination = work
    ? await examineWork(run.workspace.root, work.commit, await judgeRules(run, proofs))
    : NOTHING;
  return { ...examination, proofs, mayChangeTests: briefs.some((brief) => brief?.changesTests) };
}

/** What is left to show, given who has approved the work. A reviewing agent can allow changes to tests, but no others. */
export function stillToShow(
  { verdict, work }: Attempt,
  assessment: Assessment,
): Pick<Scrutiny, "proofs" | "judges" | "concerns"> {
  const { proofs, judges, concerns, mayChangeTests } = assessment;
  if (verdict?.accepted && verdict.person) return { proofs, judges: [], concerns: [] };
  const allowsTests = mayChangeTests || (verdict?.accepted === true && verdict.commit === work?.tip);
  return {
    proofs,
    judges: allowsTests ? [] : judges,
    concerns: concerns.filter(({ kind }) => kind !== "tests" || !allowsTests).map(({ detail }) => detail),
  };
}

/** For the person who is to judge it. */
export function describeHeldWork({ said }: Attempt, evidence: string): string {
  const words = oneLine(Object.values(said?.resolutions ?? {}).join(" ") || said?.summary || "").slice(-300);
  return [
    "it changes the tests or how work is checked, and waits in review",
    words && `The agent said: ${words}`,
    evidence,
  ]
    .filter(Boolean)
    .join("\n");
}

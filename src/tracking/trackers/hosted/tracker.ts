import { CoppiceError, hasCode, messageOf } from "../../../model/errors.ts";
import { oneAtATime } from "../../../model/one-at-a-time.ts";
import { isFinished, type Status } from "../../../model/task.ts";
import { suggestion } from "../../../model/text.ts";
import { type IssueText, type TaskBrief, type TaskTree, type Tracker, WITHHELD_TITLE } from "../../../model/tracker.ts";
import { nameIn } from "../ids.ts";
import { allowedStatus } from "../moves.ts";
import { digestOf, formatAllowance, parseAllowance } from "./allowance.ts";
import { formatQuestion, parseQuestion } from "./question.ts";
import { heedingAllowances, type IssueReader } from "./reader.ts";
import { formatReport, type IssueReport, parseReport } from "./report.ts";
import type { Discussion, Issue, Service } from "./service.ts";
import { IssueTree, type Labelled } from "./snapshot.ts";

interface HostedOptions {
  /** Finished issues stay open, for a pull request to close. */
  closesOnMerge: boolean;
  /** What to read when no root is given. */
  labelled?: Labelled | undefined;
  /** The least time between two readings of a tree. */
  pollMs: number;
  warn(message: string): void;
  /** Hears once of each unfinished issue that waits to be allowed. */
  onWithheld?(id: string, outsiders: string[]): void;
}

interface Copy<I extends Issue> {
  snapshot: IssueTree<I>;
  isLocal(issue: I): boolean;
  goodUntil: number;
}

/** A tracker behind an API. Its calls take turns, so a slow reading can never undo a later write in the copy. */
export class HostedTracker<I extends Issue, Detail extends I & Discussion> implements Tracker {
  readonly #service: Service<I, Detail>;
  readonly #reader: IssueReader<I, Detail>;
  readonly #options: HostedOptions;
  readonly #withheld = new Map<string | null, Set<string>>();
  /** By root. */
  readonly #copies = new Map<string | null, Copy<I>>();
  readonly #inTurn = oneAtATime();
  /** Projects that were to close but had just gained a child, by key. Each closes after its children. */
  readonly #closingLater = new Map<string | null, { id: string; message: string | undefined }>();

  constructor(service: Service<I, Detail>, options: HostedOptions) {
    this.#service = service;
    this.#reader = heedingAllowances(service);
    this.#options = options;
  }

  async getTaskTree(root: string | null): Promise<TaskTree> {
    const { snapshot, isLocal } = this.#recentCopy(root) ?? (await this.#inTurn(() => this.#poll(root)));
    const tree = snapshot.tree(isLocal);
    const waiting = tree.tasks.filter(({ withheld, status }) => withheld && !isFinished(status));
    for (const { id, withheld } of waiting)
      if (withheld && !this.#withheld.get(root)?.has(id)) this.#options.onWithheld?.(id, withheld.outsiders);
    this.#withheld.set(root, new Set(waiting.map(({ id }) => id)));
    return tree;
  }

  getTask(id: string): Promise<TaskBrief> {
    return this.#inTurn(async () => {
      const issue = await this.#find(id);
      const { task, description, heldByOther, comments } = issue;
      const { report } = reportOn(issue);
      const notes = comments.filter(({ text }) => isByHand(text));
      const questions = comments.flatMap(({ text, author, at }) => {
        const asked = parseQuestion(text);
        return asked === undefined ? [] : { kind: "question" as const, text: asked, author, at };
      });
      const brief: TaskBrief = {
        id,
        title: task.title,
        status: task.status,
        description,
        heldByOther,
        resolution: (report.status === task.status && report.message) || null,
        notes: notes.map(({ text, author, at }) => ({ text, author, at })),
        remarks: questions,
        isAnswered: lastQuestionOn(issue)?.isAnswered === true && isBlockedOnIt(issue),
        awaitsVerdict: report.status === task.status && report.awaits === "verdict",
        ...(issue.reopenedAt && { reopenedAt: issue.reopenedAt }),
        anchors: [],
        data: report.data ?? {},
      };
      return issue.outsiders.length > 0 ? withoutText(brief) : brief;
    });
  }

  /** Gives the issue's text. With the digest of that very text, it first records that a person has allowed it. */
  async allow(id: string, seen: string | undefined): Promise<IssueText> {
    const issue = await this.#reader.find(nameIn(id));
    const { task, description, outsiders } = issue;
    const text = { id: task.id, title: task.title, description, outsiders, digest: digestOf(issue) };
    if (seen === undefined || outsiders.length === 0) return text;
    if (seen !== text.digest)
      throw new CoppiceError(
        "stale",
        `That is not the text that ${id} has now. Read it with ${suggestion("allow", id)}.`,
      );
    if (!(await this.#service.isWriter(issue)))
      throw new CoppiceError(
        "refused",
        `Only a person with write access can allow ${id}, and this token is not such a person's.`,
      );
    await this.#service.saveComment(issue, formatAllowance(seen));
    const allowed = await this.allow(id, undefined);
    if (allowed.outsiders.length === 0) return allowed;
    const message = `${id} is still held: it has just been edited, or the comment that allows it was not made in a person's name. Read it with ${suggestion("allow", id)}.`;
    throw new CoppiceError("stale", message);
  }

  setTaskStatus(id: string, status: Status, message?: string): Promise<void> {
    return this.#inTurn(() => this.#move(id, status, message));
  }

  takeBack(id: string, why: string): Promise<void> {
    return this.#inTurn(async () => {
      const issue = await this.#find(id);
      if (issue.task.status !== "done") return;
      await this.#amendReport(issue, { status: "blocked", message: why });
      await this.#writeStatus(issue, "blocked");
    });
  }

  holdForVerdict(id: string, why: string): Promise<void> {
    return this.#inTurn(async () => {
      const issue = await this.#find(id);
      if (issue.task.status === "review")
        await this.#amendReport(issue, { status: "review", awaits: "verdict", message: why });
    });
  }

  ask(id: string, question: string): Promise<void> {
    return this.#inTurn(async () => {
      const issue = await this.#find(id);
      const last = lastQuestionOn(issue);
      allowedStatus({ ...issue, id, status: issue.task.status }, "blocked", []);
      if (last?.text !== question || last.isAnswered) await this.#service.saveComment(issue, formatQuestion(question));
      if (issue.task.status === "blocked") await this.#amendReport(issue, { status: "blocked", message: question });
      else await this.#move(id, "blocked", question);
    });
  }

  addNote(id: string, text: string): Promise<void> {
    return this.#inTurn(async () => this.#service.saveComment(await this.#find(id), text));
  }

  setTaskData(id: string, data: Record<string, string>): Promise<void> {
    return this.#inTurn(async () => {
      const issue = await this.#find(id);
      await this.#amendReport(issue, { data: { ...reportOn(issue).report.data, ...data } });
    });
  }

  /** The comment goes first: once the status has changed, a run would not try again. */
  async #move(id: string, wanted: Status, message: string | undefined): Promise<void> {
    const issue = await this.#find(id);
    const from = issue.task.status;
    const children = wanted === "done" ? await this.#service.childrenOf([issue]) : [];
    const status = allowedStatus(
      { ...issue, id, status: from },
      wanted,
      children.map(({ task }) => task),
    );
    const { report, comment } = reportOn(issue);
    const isUnderWay = status === "in_progress" || status === "review";
    const hasMoved = status !== from || issue.isUnsettled;
    const outdatesComment = hasMoved && (isUnderWay ? report.status : comment) !== undefined;
    // A task that waits can come to wait for something else.
    const isNews = message && (hasMoved || status === "review" || status === "blocked");
    if (isNews || outdatesComment) await this.#amendReport(issue, { status, message });
    await this.#writeStatus(issue, status, children);

    this.#closingLater.delete(issue.key);
    if (status !== wanted) {
      this.#expire();
      this.#closingLater.set(issue.key, { id, message });
    }
    const parent = isFinished(status) ? this.#closingLater.get(issue.parentKey) : undefined;
    // If that fails, the next run closes it.
    if (parent) await this.#move(parent.id, "done", parent.message).catch(() => {});
  }

  async #writeStatus(issue: Detail, status: Status, children: I[] = []): Promise<void> {
    await this.#service.setStatus(issue, status, status === "done" && this.#awaitsMerge(issue, children));
    this.#update({ ...issue, task: { ...issue.task, status } });
  }

  /** A project waits for a pull request if one of its tasks does, whichever run comes to close it. */
  #awaitsMerge(issue: I, children: I[]): boolean {
    if (issue.task.status === "done") return issue.awaitsMerge;
    return children.length > 0 ? children.some(({ awaitsMerge }) => awaitsMerge) : this.#options.closesOnMerge;
  }

  /** Only the data outlasts a status. */
  async #amendReport(issue: Detail, change: IssueReport): Promise<void> {
    const { report, comment } = reportOn(issue);
    const text = formatReport(change.status ? { data: report.data, ...change } : { ...report, ...change });
    if (text !== formatReport(report)) await this.#service.saveComment(issue, text, comment?.key);
  }

  async #find(id: string): Promise<Detail> {
    try {
      const issue = await this.#reader.find(nameIn(id));
      this.#update(issue);
      return issue;
    } catch (error) {
      if (hasCode(error, "not_found")) this.#expire();
      throw error;
    }
  }

  /** Through an outage the last whole reading stands. Nothing is started or landed on its word alone. */
  async #poll(root: string | null): Promise<Copy<I>> {
    const recent = this.#recentCopy(root);
    if (recent) return recent;
    const scope = root === null ? this.#options.labelled : nameIn(root);
    if (!scope)
      throw new CoppiceError("usage", 'Name one issue, or choose by label: "run", "list" and "ready" take --label.');
    const service = this.#service;
    const earlier = this.#copies.get(root);
    const spentBefore = service.client.spent;
    const snapshot = await IssueTree.read<I>(this.#reader, scope, earlier?.snapshot).catch((error) => {
      if (!earlier || !hasCode(error, "unavailable")) throw error;
      this.#options.warn(`${messageOf(error)} Until then, the run goes by the tree as it last read it.`);
      return earlier.snapshot;
    });
    const restMs = Math.max(this.#options.pollMs, service.client.restAfter(spentBefore));
    const settled = earlier?.snapshot.members.length ? earlier.isLocal : undefined;
    const isLocal = settled ?? service.localTo?.(snapshot.members) ?? (() => true);
    const copy = { snapshot, isLocal, goodUntil: Date.now() + restMs * Math.max(1, this.#copies.size) };
    this.#copies.set(root, copy);
    return copy;
  }

  #recentCopy(root: string | null): Copy<I> | undefined {
    const copy = this.#copies.get(root);
    return copy && Date.now() < copy.goodUntil ? copy : undefined;
  }

  #update(issue: I): void {
    for (const copy of this.#copies.values()) if (!copy.snapshot.update(issue)) copy.goodUntil = 0;
  }

  #expire(): void {
    for (const copy of this.#copies.values()) copy.goodUntil = 0;
  }
}

/** Whatever asks for it gets none of the outsiders' words, and a run that goes by an older tree does not start it. */
function withoutText(brief: TaskBrief): TaskBrief {
  return {
    ...brief,
    title: WITHHELD_TITLE,
    description: "",
    status: brief.status === "open" ? "blocked" : brief.status,
  };
}

function isByHand(comment: string): boolean {
  return !parseReport(comment) && !parseAllowance(comment) && parseQuestion(comment) === undefined;
}

function lastQuestionOn({ comments }: Discussion): { text: string; isAnswered: boolean } | undefined {
  const at = comments.findLastIndex(({ text }) => parseQuestion(text) !== undefined);
  const text = parseQuestion(comments[at]?.text ?? "");
  return text === undefined ? undefined : { text, isAnswered: comments.slice(at).some(({ text }) => isByHand(text)) };
}

/** It may have been blocked since for some other reason. */
function isBlockedOnIt(issue: Issue & Discussion): boolean {
  const { status, message } = reportOn(issue).report;
  return (
    issue.task.status === "blocked" && status === "blocked" && message?.trim() === lastQuestionOn(issue)?.text.trim()
  );
}

function reportOn({ comments }: Discussion) {
  const comment = comments.find(({ editable, text }) => editable && parseReport(text));
  return { comment, report: parseReport(comment?.text ?? "") ?? {} };
}

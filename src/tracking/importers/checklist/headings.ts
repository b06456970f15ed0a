import type { ChecklistEntry } from "./entry.ts";
import { BARE_NUMBER_NAME, PART_NAME, TASK_NAME } from "./labels.ts";

/** Says when the work is done. */
const CRITERIA =
  /^(?:[\w/-]+ )?(?:(?:success|acceptance|exit|completion|done|verification|validation) criteria|definition of done)\b|^criteria$|^(?:acceptance|done when|dod|quality gates?)$|^(?:automated|manual) verification$|^(?:验收|驗收|成功|完成)(?:标准|標準)|^criterios de|^critérios de|^critères d|^akzeptanzkriterien/;
/** Checks, and what others have said. Checkboxes there are tasks only in a plan that names no others. */
const ASIDE =
  /^(?:[\w/&-]+ ){0,3}(?:verification|validation|checklist|checks|test plan|review|notes?|record|results|questions|prerequisites|metrics|risks?|rollback|tracking)\b|^(?:manual )?testing\b|^(?:required )?before (?:starting|you)|^(?:验证|驗證)|(?:체크리스트|チェックリスト)$/;
/** Describes the work, or what is no part of it. */
const BACKGROUND =
  /^(?:(?:executive |project |problem |current |technical |key |design )*(?:overview|summary|context|background|goals?|objectives?|statement|state|decisions?|architecture|analysis)|problem|non-goals|out of scope|what we.re not|not in scope|references?|assumptions|constraints|alternatives|rollback|future|appendix|timeline|dependenc|change ?log|legend|success|getting started|usage|quick ?start)/;
/** Only says that the tasks follow. */
const WRAPPER =
  /^(?:(?:implementation|detailed|development) )?(?:(?:sub)?tasks?(?: ?[/&] ?subtasks| list| breakdown)?|steps|to-?dos?)$|^(?:implementation|task) checklist$/;
/** Where a plan with no checkboxes says what to do. */
const WORK =
  /^(?:(?:detailed|proposed|recommended|suggested|required|planned|concrete|key|file|code|step-by-step) )*(?:(?:implementation|execution|action|migration|work)(?: (?:plan|steps|order|tasks|items|details|approach|sequence|phases|changes))?|(?:build|development) (?:plan|order|sequence)|order of (?:work|implementation|execution|operations)|(?:(?!verif|valid|test|repro|rollback)\w+ )?steps|tasks|plan|changes(?: required| needed)?|approach|solution|to-?dos?)$|^(?:实施|实现|执行|實作|実装)(?:步骤|计划|方案|步驟|手順)|^(?:pasos|passos|étapes|schritte|шаги)/;

/** Of those, the ones whose headings are as likely to be aspects of one change as steps. */
const EXPLANATION = /\b(?:details|approach|solution)$/;
/** Of those, the ones that are a list of steps even with no numbers. */
const STEP_LIST = /^(?!next ).*\b(?:steps|tasks|to-?dos?|action items)$/;
/** Speaks of the plan's other sections, though it may be numbered like them. */
const ABOUT_PLAN =
  /^(?:execution|implementation|build) (?:phases|order|sequence)$|\bnext (?:task|steps?)$|\b(?:acceptance|success) criteria$|^order of \w+$|^(?:definition of done|open questions|risks|summary|do not \w+|files (?:changed|touched|summary))$|\b(?:out of scope|non-goals)$/;

/** In lower case, without its number, its decoration, or a remark in brackets. */
function wordsOf(text: string): string {
  return text
    .replace(BARE_NUMBER_NAME, "")
    .replace(/\(.*/s, "")
    .replace(/^[^\p{L}]+|[^\p{L}]+$/gu, "")
    .replace(/[*_`]/g, "")
    .replace(/\s+/g, " ")
    .toLowerCase();
}

/** "Phase 5: Verification" is work like any other phase. */
const named = (words: RegExp) => (text: string | undefined) =>
  text !== undefined && !TASK_NAME.test(text) && !PART_NAME.test(text) && words.test(wordsOf(text));

/** A heading in another language often has the English in brackets. */
export const isCriteria = (text = "") =>
  named(CRITERIA)(text) || named(/^\w+ criteria$/)(/^[^a-z]*\((.*)\)$/i.exec(text)?.[1]);
export const isAside = named(ASIDE);
export const isWrapper = named(WRAPPER);
export const isWork = named(WORK);
export const isExplanation = named(EXPLANATION);
export const isStepList = (text: string) => isWork(text) && named(STEP_LIST)(text);
export const isAboutPlan = named(ABOUT_PLAN);
export const isOrder = named(/\b(?:order|sequence)\b/);
export const isLegend = named(/^(?:\w+ )?(?:legend|markers|statuses)$/);

export function isNotWork({ form, text }: Pick<ChecklistEntry, "form" | "text">): boolean {
  return form === "heading" && !isWork(text) && (isCriteria(text) || isAside(text) || named(BACKGROUND)(text));
}

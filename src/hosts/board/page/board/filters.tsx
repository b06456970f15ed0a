import { Search } from "lucide-preact";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { CardFilter } from "../../../../app/queries/cards.ts";
import type { ProjectSummary } from "../../../../app/queries/project.ts";
import { KINDS } from "../../../../model/task.ts";
import { PRIORITY_NAMES, sentenceCase } from "../parts/words.ts";
import { useShortcuts } from "../state/keys.ts";
import { adjust, href, param } from "../state/route.ts";

const NAMES = ["q", "under", "label", "kind", "priority", "assignee"];

export function filterInAddress(): CardFilter {
  const [label, kind, priority] = [param("label"), KINDS.find((each) => each === param("kind")), param("priority")];
  return {
    text: param("q"),
    under: param("under"),
    labels: label === undefined ? undefined : [label],
    kinds: kind && [kind],
    priority: /^\d$/.test(priority ?? "") ? Number(priority) : undefined,
    assignee: param("assignee"),
  };
}

export function isFiltered(): boolean {
  return NAMES.some(param);
}

export function Filters({ project }: { project?: ProjectSummary }): JSX.Element {
  const search = useRef<HTMLInputElement>(null);
  useShortcuts({ "/": () => param("task") || search.current?.select() });
  const plain = (names: string[] = []) => names.map((name): [string, string] => [name, name]);
  return (
    <search class="toolbar">
      <label class="search">
        <Search />
        <input
          ref={search}
          type="search"
          aria-label="Search"
          placeholder="Search"
          maxLength={200}
          value={param("q") ?? ""}
          onInput={({ currentTarget }) => adjust({ q: currentTarget.value })}
          onKeyDown={leaveForResults}
        />
        <kbd class="wide-only">/</kbd>
      </label>
      <ProjectFilter project={project} />
      <Filter name="label" label="Label" options={plain(project?.labels.toSorted())} />
      <Filter name="kind" label="Kind" options={KINDS.map((kind) => [kind, sentenceCase(kind)])} />
      <Filter name="priority" label="Priority" options={PRIORITY_NAMES.map((name, level) => [`${level}`, name])} />
      <Filter name="assignee" label="Assignee" options={plain(project?.assignees)} />
      {isFiltered() && (
        <a class="button plain" href={href({}, "board")}>
          Clear
        </a>
      )}
    </search>
  );
}

export function ProjectFilter({ project }: { project?: ProjectSummary }): JSX.Element {
  return <Filter name="under" label="Project" options={project?.projects.map(({ id, title }) => [id, title]) ?? []} />;
}

function Filter({ name, label, options }: { name: string; label: string; options: [string, string][] }): JSX.Element {
  const value = param(name) ?? "";
  const unlisted = value && !options.some(([option]) => option === value) ? [[value, value]] : [];
  return (
    <select
      class={value ? "filter set" : "filter"}
      aria-label={label}
      value={value}
      onChange={({ currentTarget }) => adjust({ [name]: currentTarget.value })}
    >
      <option value="">{value ? `Any ${label.toLowerCase()}` : label}</option>
      {[...unlisted, ...options].map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

function leaveForResults(event: KeyboardEvent): void {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  [...document.querySelectorAll<HTMLElement>("[data-item]")].find((card) => card.checkVisibility())?.focus();
}

import { SearchX, Sprout } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Card, Column } from "../../../../app/queries/cards.ts";
import type { ProjectSummary } from "../../../../app/queries/project.ts";
import { STANDINGS, type Standing } from "../../../../model/task.ts";
import { Empty, Problem } from "../parts/basics.tsx";
import { StandingIcon } from "../parts/icons.tsx";
import { announce } from "../parts/toast.tsx";
import { STANDING_NAMES } from "../parts/words.ts";
import { showPlanGoal } from "../plan/plan-goal.tsx";
import { read, useRead } from "../state/api.ts";
import { adjust, href, param } from "../state/route.ts";
import { showNewTask } from "../task/editor.tsx";
import { moveTo, startMove } from "../task/moves.tsx";
import { whyNotTo } from "../task/why-not.ts";
import { CardView, dragged } from "./card.tsx";
import { Filters, filterInAddress, isFiltered } from "./filters.tsx";

const FIRST_CARDS = 20;
const MORE_CARDS = 100;

/** What a column is for, said while it is empty. The others take no room then. */
const HINTS: Partial<Record<Standing, string>> = {
  waiting: "Nothing is waiting for another task.",
  ready: "Nothing can start now.",
  in_progress: "Drag a task here to claim it.",
  review: "Submitted work shows here.",
  done: "Nothing is done yet.",
};

export function BoardView({ project }: { project?: ProjectSummary }): JSX.Element {
  const [limits, setLimits] = useState(
    Object.fromEntries(STANDINGS.map((standing) => [standing, FIRST_CARDS])) as Record<Standing, number>,
  );
  const { data: columns, error } = useRead("columns", { filter: filterInAddress(), limits });
  const filled = columns?.filter(({ total }) => total > 0) ?? [];
  const named = (name = "") => filled.find(({ standing }) => standing === name);
  const chosen = (named(param("column")) ?? named("ready") ?? filled[0])?.standing;
  const row = useRef<HTMLDivElement>(null);
  const matches = isFiltered() && filled.map(({ standing }) => standing).join();
  useLayoutEffect(() => {
    if (matches) row.current?.querySelector(".card")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [matches]);
  const showMore = (standing: Standing) => setLimits({ ...limits, [standing]: limits[standing] + MORE_CARDS });

  return (
    <>
      <Filters project={project} />
      <Problem error={error} />
      {columns && filled.length === 0 && <NoTasks />}
      {columns && filled.length > 0 && !error && (
        <>
          <div class="column-tabs narrow-only">
            {filled.map(({ standing, total }) => (
              <button
                key={standing}
                type="button"
                aria-pressed={standing === chosen}
                onClick={() => adjust({ column: standing })}
              >
                <StandingIcon standing={standing} silent />
                {STANDING_NAMES[standing]} <span class="quiet">{total}</span>
              </button>
            ))}
          </div>
          <div class="columns" ref={row}>
            {columns.map((column) => (
              <ColumnView key={column.standing} {...column} isChosen={column.standing === chosen} onMore={showMore} />
            ))}
          </div>
        </>
      )}
    </>
  );
}

function ColumnView(props: Column & { isChosen: boolean; onMore(standing: Standing): void }): JSX.Element {
  const { standing, total, cards, isChosen, onMore } = props;
  const [isOver, setOver] = useState(false);
  const card = dragged.value;
  const verb = card && moveTo(card, standing);
  const looks = {
    chosen: isChosen,
    folded: total === 0 && (isFiltered() || !HINTS[standing]),
    takes: verb,
    over: verb && isOver,
    refuses: card && !verb && card.standing !== standing,
  };
  const allowDrop = (event: DragEvent) => {
    if (card) event.preventDefault();
    setOver(true);
  };

  return (
    <section
      class={["column", ...Object.entries(looks).flatMap(([look, isOn]) => (isOn ? look : []))].join(" ")}
      aria-label={STANDING_NAMES[standing]}
      onDragEnter={allowDrop}
      onDragOver={allowDrop}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        dragged.value = null;
        if (card && verb) startMove(card, verb);
        else if (card && card.standing !== standing) explainRefusal(card, standing);
      }}
    >
      <h2>
        <StandingIcon standing={standing} silent />
        {STANDING_NAMES[standing]} <span class="quiet">{total.toLocaleString("en")}</span>
      </h2>
      <div class="cards" data-list>
        {cards.map((each, index) => (
          <CardView key={each.id} card={each} isFirst={index === 0} />
        ))}
        {total === 0 && !isFiltered() && <p class="hint">{HINTS[standing]}</p>}
        {total > cards.length && (
          <button type="button" class="plain" data-item onClick={() => onMore(standing)}>
            Show {Math.min(MORE_CARDS, total - cards.length)} more
          </button>
        )}
      </div>
    </section>
  );
}

async function explainRefusal(card: Card, column: Standing): Promise<void> {
  const view = await read("task", { id: card.id }).catch(() => undefined);
  announce(`“${card.title}” cannot go to ${STANDING_NAMES[column]}. ${whyNotTo(card, column, view)}`, card.id);
}

function NoTasks(): JSX.Element {
  return isFiltered() ? (
    <Empty icon={SearchX} title="No task matches">
      <p>Search looks in titles, descriptions, labels and notes.</p>
      <a class="button" href={href({}, "board")}>
        Clear the filters
      </a>
    </Empty>
  ) : (
    <Empty icon={Sprout} title="No tasks yet">
      <p>
        Add one here, or bring in a plan or another tool's backlog with <code>coppice import PATH</code>.
      </p>
      <button type="button" onClick={() => showNewTask()}>
        Add the first task
      </button>
      <button type="button" class="plain" onClick={showPlanGoal}>
        Have an agent plan a goal
      </button>
    </Empty>
  );
}

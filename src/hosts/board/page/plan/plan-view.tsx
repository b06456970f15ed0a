import { Network, Sparkles } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ProjectSummary } from "../../../../app/queries/project.ts";
import { ProjectFilter } from "../board/filters.tsx";
import { Empty, Problem, Segments } from "../parts/basics.tsx";
import { count } from "../parts/words.ts";
import { useRead } from "../state/api.ts";
import { adjust, param } from "../state/route.ts";
import { foldsInAddress } from "./folding.tsx";
import { DependencyGraph } from "./graph.tsx";
import { showPlanGoal } from "./plan-goal.tsx";
import { Tree } from "./tree.tsx";

const SIBLINGS_AT_ONCE = 60;

export function PlanView({ project }: { project?: ProjectSummary }): JSX.Element {
  const [limit, setLimit] = useState(SIBLINGS_AT_ONCE);
  const [form, under, all] = [
    param("as") === "graph" ? "graph" : "tree",
    param("under"),
    param("all") !== undefined,
  ] as const;
  const { data: plan, error } = useRead("plan", { under, all, limit, ...foldsInAddress() });
  const showMore = () => setLimit(limit + SIBLINGS_AT_ONCE);
  const hasTasks = plan && plan.nodes.length > 0 && !error;

  return (
    <>
      <div class="toolbar">
        <Segments
          label="Show as"
          options={{ tree: "Tree", graph: "Graph" }}
          value={form}
          onChange={(as) => adjust({ as })}
        />
        <ProjectFilter project={project} />
        <label class="check">
          <input type="checkbox" checked={all} onChange={() => adjust({ all: all ? undefined : "1" })} />
          Finished too
        </label>
        <span class="grow" />
        {plan?.criticalLength ? (
          <span
            class="chip critical"
            title="The longest chain of work that is left. No number of agents can shorten it."
          >
            Critical path: {count(plan.criticalLength, "task")}
          </span>
        ) : null}
        <button type="button" onClick={showPlanGoal}>
          <Sparkles />
          Plan a goal
        </button>
      </div>
      <Problem error={error} />
      {plan?.nodes.length === 0 && (
        <Empty icon={Network} title="No work is left">
          <p>
            Add a task, plan a goal, or bring in a checklist with <code>coppice import PATH</code>.
          </p>
        </Empty>
      )}
      {hasTasks && form === "graph" && <DependencyGraph plan={plan} onMore={showMore} />}
      {hasTasks && form === "tree" && (
        <div class="tree" data-list>
          <Tree level={plan} onMore={showMore} />
        </div>
      )}
    </>
  );
}

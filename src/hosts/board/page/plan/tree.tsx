import type { JSX } from "preact";
import type { PlanLevel, PlanNode } from "../../../../app/queries/plan.ts";
import { Label, ProgressBar } from "../parts/basics.tsx";
import { PriorityIcon, StandingIcon } from "../parts/icons.tsx";
import { StateChip } from "../run/attempt-state.tsx";
import { onKeys } from "../state/keys.ts";
import { href } from "../state/route.ts";
import { taskKeys } from "../task/task-keys.ts";
import { FoldButton, setOpen } from "./folding.tsx";

export function Tree({ level, onMore }: { level: PlanLevel; onMore(): void }): JSX.Element {
  return (
    <ul>
      {level.nodes.map((node) => (
        <li key={node.card.id}>
          <Row node={node} />
          {node.inside && <Tree level={node.inside} onMore={onMore} />}
        </li>
      ))}
      {level.more > 0 && (
        <li>
          <button type="button" class="plain" data-item onClick={onMore}>
            Show more of the other {level.more.toLocaleString("en")}
          </button>
        </li>
      )}
    </ul>
  );
}

function Row({ node }: { node: PlanNode }): JSX.Element {
  const { card, progress, critical } = node;
  const [open, shut] = [() => setOpen(node, true), () => setOpen(node, false)];
  return (
    <div class={`branch ${card.standing}`}>
      {progress ? <FoldButton node={node} /> : <span class="fold" />}
      <a
        href={href({ task: card.id })}
        data-item={card.id}
        onKeyDown={onKeys({ ...taskKeys(card), ArrowRight: open, l: open, ArrowLeft: shut, h: shut })}
      >
        <StandingIcon standing={card.standing} />
        <span class={progress ? "cut-short parent" : "cut-short"}>{card.title}</span>
        {card.attempt && <StateChip attempt={card.attempt} />}
        {critical && !node.inside && <span class="chip critical">Critical</span>}
        <span class="grow" />
        <span class="chips wide-only">
          {card.labels.slice(0, 2).map((name) => (
            <Label key={name} name={name} />
          ))}
        </span>
        {progress && <ProgressBar {...progress} />}
        <PriorityIcon priority={card.priority} />
      </a>
    </div>
  );
}

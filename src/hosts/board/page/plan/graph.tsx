import type { Point } from "@dagrejs/dagre";
import { Maximize, Minus, Plus } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Plan } from "../../../../app/queries/plan.ts";
import { ProgressBar, Scroller } from "../parts/basics.tsx";
import { StandingIcon } from "../parts/icons.tsx";
import { onKeys } from "../state/keys.ts";
import { href } from "../state/route.ts";
import { taskKeys } from "../task/task-keys.ts";
import { FoldButton } from "./folding.tsx";
import { type Box, type Drawing, drawingOf, FRAME } from "./layout.ts";

const MARGIN = 48;
const ZOOM = { least: 0.2, legible: 0.75, most: 1.5, step: 1.25 };

export function DependencyGraph({ plan, onMore }: { plan: Plan; onMore(): void }): JSX.Element {
  const room = document.body.clientWidth - MARGIN;
  const drawing = useMemo(() => drawingOf(plan.nodes, plan.links, room), [plan, room]);
  const fitting = Math.min(1, room / drawing.width);
  const [zoom, setZoom] = useState(Math.max(fitting, ZOOM.legible));
  const zoomTo = (wanted: number) => setZoom(Math.min(ZOOM.most, Math.max(ZOOM.least, wanted)));
  const isPanning = useRef(false);

  return (
    <div class="graph">
      <Scroller
        label="Dependency graph"
        class="canvas"
        data-list
        onPointerDown={({ target, pointerType }) => {
          isPanning.current = pointerType === "mouse" && !(target as Element).closest("a, button");
        }}
        onPointerMove={({ currentTarget, buttons, movementX, movementY }) => {
          if (isPanning.current && buttons === 1) currentTarget.scrollBy(-movementX, -movementY);
        }}
      >
        <div class="sheet" style={{ zoom, ...pixels({ width: drawing.width, height: drawing.height }) }}>
          <Family drawing={drawing} onMore={onMore} />
        </div>
      </Scroller>
      <div class="zoom">
        {plan.more > 0 && (
          <button type="button" class="plain" onClick={onMore}>
            Show more of the other {plan.more.toLocaleString("en")}
          </button>
        )}
        <button type="button" class="plain" aria-label="Zoom out" onClick={() => zoomTo(zoom / ZOOM.step)}>
          <Minus />
        </button>
        <button type="button" class="plain" aria-label="Fit to the width" onClick={() => zoomTo(fitting)}>
          <Maximize />
        </button>
        <button type="button" class="plain" aria-label="Zoom in" onClick={() => zoomTo(zoom * ZOOM.step)}>
          <Plus />
        </button>
      </div>
    </div>
  );
}

function Family({
  drawing: { boxes, arrows, width, height },
  onMore,
}: {
  drawing: Drawing;
  onMore(): void;
}): JSX.Element {
  return (
    <>
      <svg class="arrows" width={width} height={height} aria-hidden="true">
        {arrows
          .toSorted((a, b) => Number(a.link.critical) - Number(b.link.critical))
          .map(({ link, points }) => (
            <g key={`${link.from}/${link.to}`} class={link.critical ? "critical" : undefined}>
              <path d={curveThrough(points)} stroke-dasharray={link.direct ? undefined : "5 4"} />
              <path d={headAt(points)} />
            </g>
          ))}
      </svg>
      {boxes
        .toSorted((a, b) => a.x - b.x || a.y - b.y)
        .map((box) => (
          <BoxView key={box.node.card.id} box={box} onMore={onMore} />
        ))}
    </>
  );
}

function BoxView({ box, onMore }: { box: Box; onMore(): void }): JSX.Element {
  const { node, inside, x, y, width, height } = box;
  const { card, progress, critical } = node;
  const isMarked = critical && !inside;
  return (
    <div
      class={[inside ? "family" : "node", card.standing, isMarked && "critical"].filter(Boolean).join(" ")}
      style={pixels({ left: x, top: y, width, height })}
    >
      <div class="node-head">
        <a href={href({ task: card.id })} title={card.title} data-item={card.id} onKeyDown={onKeys(taskKeys(card))}>
          <StandingIcon standing={card.standing} />
          <span class="node-text">
            <span class="node-title">{card.title}</span>
            {progress && <ProgressBar {...progress} />}
          </span>
          {isMarked && <span class="unseen">On the critical path</span>}
        </a>
        {node.inside?.more ? (
          <button type="button" class="plain" onClick={onMore}>
            {node.inside.more} more
          </button>
        ) : null}
        {progress && <FoldButton node={node} />}
      </div>
      {inside && (
        <div class="inside" style={pixels({ left: FRAME.side, top: FRAME.top })}>
          <Family drawing={inside} onMore={onMore} />
        </div>
      )}
    </div>
  );
}

function curveThrough(points: Point[]): string {
  const pieces = points.map(({ x, y }, index) => {
    const before = points[index - 1];
    return before ? `C${(before.x + x) / 2} ${before.y} ${(before.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
  });
  return pieces.join("");
}

function headAt(points: Point[]): string {
  const [before, tip] = points.slice(-2) as [Point, Point];
  const back = Math.sign(before.x - tip.x) * 5;
  return `M${tip.x + back} ${tip.y - 4}L${tip.x} ${tip.y}l${back} 4`;
}

function pixels(lengths: Record<string, number>): Record<string, string> {
  return Object.fromEntries(Object.entries(lengths).map(([name, length]) => [name, `${length}px`]));
}

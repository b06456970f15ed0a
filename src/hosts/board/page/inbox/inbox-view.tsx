import { Inbox as InboxIcon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Inbox, Leads } from "../../../../app/queries/inbox.ts";
import { STANDING_WORDS } from "../../../../model/delivery.ts";
import { forTheBoard } from "../../wording.ts";
import { Empty, Explanation, Figures, Problem, Scroller, Segments } from "../parts/basics.tsx";
import { cost, dateTime, sentenceCase, tokens } from "../parts/words.ts";
import { showStartRun } from "../run/start-run.tsx";
import { useRead } from "../state/api.ts";
import { adjust, href, param } from "../state/route.ts";
import { showUndo } from "../task/undo.tsx";
import { NeedChip, NeedDetail } from "./need.tsx";
import { NoticeSwitch } from "./notices.tsx";

const AT_ONCE = 50;
const PERIODS = { run: "Last run", day: "24 hours", week: "7 days" };
const DAYS = { run: 0, day: 1, week: 7 };

/** The report: what needs a person, what is under way, and what has landed. */
export function InboxView(): JSX.Element {
  const [limit, setLimit] = useState(AT_ONCE);
  const [now] = useState(Date.now);
  const period = (["day", "week"] as const).find((each) => each === param("since")) ?? "run";
  const since = DAYS[period] ? now - DAYS[period] * 86_400_000 : undefined;
  const { data: inbox, error } = useRead("inbox", { since, limit });
  return (
    <>
      <div class="toolbar">
        <Segments label="Since" options={PERIODS} value={period} onChange={(chosen) => adjust({ since: chosen })} />
        {inbox?.since ? <Totals {...inbox} /> : <span class="grow" />}
        <NoticeSwitch />
      </div>
      <Problem error={error} />
      {inbox && <Lists {...inbox} onMore={() => setLimit(limit + AT_ONCE)} />}
    </>
  );
}

function Totals({ since, totals, attempts, usage }: Inbox): JSX.Element {
  return (
    <Figures
      figures={{
        Since: dateTime(since ?? 0),
        Landed: `${totals.landed}`,
        Attempts: `${attempts}`,
        Tokens: tokens(usage),
        Cost: cost(usage),
      }}
    />
  );
}

function Lists({
  needsYou,
  pullRequests,
  running,
  landed,
  stopped,
  totals,
  onMore,
}: Inbox & { onMore(): void }): JSX.Element {
  if (needsYou.length + pullRequests.length + running.length + landed.length === 0 && !stopped) {
    return (
      <Empty icon={InboxIcon} title="Nothing needs you">
        <p>Agents' questions, work to review and tasks that failed show here.</p>
        <button type="button" onClick={() => showStartRun()}>
          Start a run
        </button>
      </Empty>
    );
  }
  return (
    <Scroller label="Inbox" class="inbox-lists">
      {stopped && <Explanation title="The last run stopped early" text={forTheBoard(stopped)} />}
      <Group title="Needs you" total={totals.needsYou}>
        {needsYou.length === 0 && <p class="quiet">Nothing does.</p>}
        {needsYou.map((need) => (
          <article key={need.id} class="need" aria-label={need.title}>
            <header>
              <NeedChip need={need} />
              <Name {...need} />
            </header>
            <NeedDetail need={need} />
          </article>
        ))}
      </Group>
      {pullRequests.length > 0 && (
        <Group title="Open pull requests" total={pullRequests.length}>
          {pullRequests.map(({ url, number, title, standing }) => (
            <div key={url} class="entry">
              <code class="quiet">#{number}</code>
              <h3 class="grow">
                <a href={/^https?:\/\//.test(url) ? url : undefined} target="_blank" rel="noreferrer">
                  {title}
                </a>
              </h3>
              <span class="quiet">{sentenceCase(STANDING_WORDS[standing])}</span>
            </div>
          ))}
        </Group>
      )}
      {running.length > 0 && (
        <Group title="Under way" total={running.length}>
          {running.map((task) => (
            <div key={task.id} class="entry">
              <span class="chip busy">{sentenceCase(task.stage)}</span>
              <Name {...task} />
            </div>
          ))}
        </Group>
      )}
      {landed.length > 0 && (
        <Group title="Landed" total={totals.landed}>
          {landed.map((task) => (
            <div key={task.id} class="entry">
              <code class="quiet">{task.changed ? task.commit.slice(0, 7) : "no change"}</code>
              <Name {...task} />
              <button type="button" aria-label={`Undo ${task.title}`} onClick={() => showUndo(task)}>
                Undo
              </button>
            </div>
          ))}
        </Group>
      )}
      {totals.needsYou + totals.landed > needsYou.length + landed.length && (
        <button type="button" class="plain" onClick={onMore}>
          Show more
        </button>
      )}
    </Scroller>
  );
}

function Group({ title, total, children }: { title: string; total: number; children: ComponentChildren }): JSX.Element {
  return (
    <section class="stack" aria-label={title}>
      <h2>
        {title} <span class="quiet">{total}</span>
      </h2>
      {children}
    </section>
  );
}

function Name({ id, title, native, transcript }: { id: string; title: string } & Leads): JSX.Element {
  return (
    <>
      <h3 class="grow">{native ? <a href={href({ task: id })}>{title}</a> : title}</h3>
      {transcript && (
        <a class="quiet" href={href(transcript, "run")}>
          Transcript
        </a>
      )}
    </>
  );
}

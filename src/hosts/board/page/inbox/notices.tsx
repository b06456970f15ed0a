import { signal } from "@preact/signals";
import { Bell, BellOff } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { ProjectSummary } from "../../../../app/queries/project.ts";
import type { Need } from "../../../../model/report.ts";
import { announce } from "../parts/toast.tsx";
import { count } from "../parts/words.ts";
import { changes } from "../state/connection.ts";
import { go, href } from "../state/route.ts";
import { NEED_NAMES } from "./need.tsx";

const HIDDEN_POLL_MS = 5000;
const MOST_AT_ONCE = 3;

const canNotify = "Notification" in window;
const isOn = signal(canNotify && Notification.permission === "granted" && localStorage.getItem("notices") === "on");

export function NoticeSwitch(): JSX.Element | null {
  async function toggle(): Promise<void> {
    const isWanted = !isOn.value;
    isOn.value = isWanted && (await Notification.requestPermission()) === "granted";
    localStorage.setItem("notices", isOn.value ? "on" : "off");
    if (isWanted && !isOn.value)
      announce("The browser blocks notices from this page. Allow them in its site settings.");
  }
  return canNotify ? (
    <button type="button" aria-pressed={isOn.value} onClick={toggle}>
      {isOn.value ? <Bell /> : <BellOff />}
      {isOn.value ? "Notices are on" : "Notify me"}
    </button>
  ) : null;
}

/** Has the browser say when a task comes to need a person, and when a run ends. */
export function useNotices(project: ProjectSummary | undefined): void {
  const last = useRef(project);
  const wanted = isOn.value;
  // An ordinary effect waits for a frame, and a hidden tab draws none.
  useLayoutEffect(() => {
    const before = last.current;
    last.current = project;
    if (!wanted || !before || !project) return;
    const known = new Set(before.needs.map(keyOf));
    const fresh = project.needs.filter((need) => !known.has(keyOf(need)));
    if (fresh.length > MOST_AT_ONCE) notify(`${fresh.length} tasks need you`, project.name, "many");
    else for (const need of fresh) notify(`${NEED_NAMES[need.reason][0]}: ${need.title}`, need.detail, keyOf(need));
    for (const run of before.runs.filter((id) => !project.runs.includes(id)))
      notify(`The run in ${project.name} has ended`, `${count(project.needsYou, "task")} in the inbox.`, run);
  }, [project, wanted]);
  // A hidden tab has given up its connection, and that is when a notice matters.
  useEffect(() => {
    const timer = wanted ? setInterval(() => document.hidden && changes.value++, HIDDEN_POLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [wanted]);
}

function keyOf({ id, reason, attempt }: Need): string {
  return [id, reason, attempt].join(" ");
}

/** The browser shows one notice for a `tag`, however many tabs are open. */
function notify(title: string, text: string, tag: string): void {
  new Notification(title, { body: text.split("\n", 1)[0], tag }).onclick = () => {
    focus();
    go(href({}, "inbox"));
  };
}

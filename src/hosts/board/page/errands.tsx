import { LoaderCircle, TriangleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { announce } from "./parts/toast.tsx";
import { useRead, write } from "./state/api.ts";

const UNDER_WAY: Record<string, string> = {
  planGoal: "An agent is writing a plan.",
  undo: "An undo is being checked.",
};

/** What takes long enough for its dialog to be closed, and whatever was refused while the page was being reloaded. */
export function Errands(): JSX.Element {
  const { data: errands = [] } = useRead("errands", {});
  const drop = (key: string) => write("dropErrand", { key }).catch((error) => announce(error.message));
  return (
    <>
      {errands
        .filter(({ route, refusal }) => refusal ?? UNDER_WAY[route])
        .map(({ key, route, refusal }) => (
          <div key={key} class={refusal ? "banner errand bad" : "banner errand"} role={refusal ? "alert" : "status"}>
            {refusal ? <TriangleAlert /> : <LoaderCircle />}
            <span class="grow">{refusal ?? UNDER_WAY[route]}</span>
            <button type="button" onClick={() => drop(key)}>
              {refusal ? "Dismiss" : "Stop"}
            </button>
          </div>
        ))}
    </>
  );
}

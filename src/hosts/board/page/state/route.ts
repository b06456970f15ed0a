import { signal } from "@preact/signals";

export const VIEWS = ["board", "plan", "run", "review", "inbox"] as const;
export type View = (typeof VIEWS)[number];

/** An empty value removes the parameter. */
type Params = Record<string, string | string[] | undefined>;

/** Whatever says what is on screen is in the address, as in `#/board?label=auth&task=t-4k9x2mq7`. */
export const route = signal(current());

addEventListener("hashchange", () => {
  route.value = current();
});

export function param(name: string): string | undefined {
  return route.value.params.get(name) || undefined;
}

/** A link to this view with these parameters changed, or to another view with only these. */
export function href(changed: Params, view?: View): string {
  const params = new URLSearchParams(view ? "" : route.value.params);
  for (const [name, values = []] of Object.entries(changed)) {
    params.delete(name);
    for (const value of [values].flat()) if (value) params.append(name, value);
  }
  return `#/${view ?? route.value.view}${params.size > 0 ? `?${params}` : ""}`;
}

export function go(link: string): void {
  history.pushState(null, "", link);
  route.value = current();
}

/** For small steps, such as typing a search, that Back should not retrace. */
export function adjust(changed: Params): void {
  history.replaceState(null, "", href(changed));
  route.value = current();
}

function current(): { view: View; params: URLSearchParams } {
  const [, name, query] = /^#\/(\w+)\??(.*)/.exec(location.hash) ?? [];
  return { view: VIEWS.find((view) => view === name) ?? "board", params: new URLSearchParams(query) };
}

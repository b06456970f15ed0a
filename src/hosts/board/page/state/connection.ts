import { signal } from "@preact/signals";

const token = new URLSearchParams(location.search).get("token") ?? "";

export function apiUrl(name: string, input?: unknown): string {
  return `/api/${name}?${new URLSearchParams({ token, ...(input ? { input: JSON.stringify(input) } : {}) })}`;
}

/** `refused` means that another board now has this port, with another token. */
export const connection = signal<"live" | "lost" | "refused">("live");

/** Goes up whenever what the page shows may be out of date. */
export const changes = signal(0);

/** A browser allows few connections to one server, so a hidden tab gives its own up. */
export function stayConnected(): void {
  let source: EventSource | undefined;
  const connect = () => {
    source?.close();
    if (document.hidden) return;
    source = new EventSource(apiUrl("changes"));
    source.onmessage = () => {
      connection.value = "live";
      changes.value++;
    };
    source.onerror = () => {
      connection.value = source?.readyState === EventSource.CLOSED ? "refused" : "lost";
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

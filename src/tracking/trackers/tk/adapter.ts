import type { Adapter } from "../adapter.ts";
import { matchTicketId } from "./ids.ts";

export const tkAdapter: Adapter = {
  format: "tk",
  forms: ["tk", "tk:ID"],
  isHosted: false,
  parse: (text) => (/^[^\s/]*$/.test(text) ? { name: text || undefined } : undefined),
  match: matchTicketId,
  async open(workspace, { name }) {
    const tracker = new (await import("./tracker.ts")).TkTracker(workspace);
    return { tracker, root: name ? tracker.find(name) : null, folder: tracker.folderInRepository };
  },
};

import type { Status } from "../../../model/task.ts";
import type { Style } from "../output.ts";

export const STATUS_STYLE: Record<Status, Style> = {
  open: "reset",
  in_progress: "yellow",
  review: "magenta",
  done: "green",
  blocked: "red",
  failed: "red",
  cancelled: "dim",
};

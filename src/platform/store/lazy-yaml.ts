import { createRequire } from "node:module";
import type * as Yaml from "yaml";

/** Loaded on first use, as most commands parse no file. The build replaces this file: see `scripts/start-up.ts`. */
export function yaml(): typeof Yaml {
  return createRequire(import.meta.filename)("yaml");
}

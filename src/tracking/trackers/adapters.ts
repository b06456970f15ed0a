import type { Adapter } from "./adapter.ts";
import { gitHubAdapter } from "./github/adapter.ts";
import { linearAdapter } from "./linear/adapter.ts";
import { tkAdapter } from "./tk/adapter.ts";

/** Another tracker is a folder with an adapter in it, and an entry here. */
export const ADAPTERS: Adapter[] = [gitHubAdapter, linearAdapter, tkAdapter];

#!/usr/bin/env node
import { useCompileCache } from "./compile-cache.ts";

// The cache serves only files that are loaded after it is on, so the command itself is a file apart.
useCompileCache();
require("./main.cjs");

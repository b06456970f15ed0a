#!/usr/bin/env node
// Compiling is a tenth of an everyday command's time, so the build leaves V8's bytecode beside each chunk that
// those use (see scripts/code-cache.ts). Node's own loader cannot take it.
import { existsSync, readFileSync } from "node:fs";
import { Script } from "node:vm";
import { BYTECODE_SUFFIX } from "./bytecode.ts";

const chunks = new Map<string, { exports: unknown }>();

function load(name: string): unknown {
  if (!name.startsWith("./")) return require(name);
  const known = chunks.get(name);
  if (known) return known.exports;

  const chunk = { exports: {} };
  chunks.set(name, chunk);
  const filename = __dirname + name.slice(1);
  const bytecode = filename + BYTECODE_SUFFIX;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, "utf8")}\n})`;
  new Script(source, { filename, cachedData }).runInThisContext()(chunk.exports, load, chunk, filename, __dirname);
  return chunk.exports;
}

load("./main.cjs");

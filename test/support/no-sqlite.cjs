// Preloaded into a process that must not open a database.
const Module = require("node:module");

const load = Module._load;
Module._load = function (name, ...rest) {
  if (/^node:sqlite$|@photostructure/.test(name)) throw new Error("This process may not load SQLite.");
  return load.call(this, name, ...rest);
};

// Loaded before the command, this kills it with SIGKILL while an attempt is in a given state. CRASH has the task, the
// state, and how many steps to let pass there: a step is a commit to the database or the start or end of a program.
// If the attempt is about to leave the state sooner, the kill comes just before that commit, so it never misses.
const { ChildProcess } = require("node:child_process");

const { task, state, steps } = JSON.parse(process.env.CRASH);
// Not for the `coppice` commands that agents run.
delete process.env.NODE_OPTIONS;

const STATE = `SELECT record ->> '$.state.name' AS name FROM attempts
  WHERE record ->> 'task' = ? AND record ->> 'role' = 'work' ORDER BY rowid DESC LIMIT 1`;

let taken;

const die = () => process.kill(process.pid, "SIGKILL");

function step() {
  if (taken !== undefined && taken++ >= steps) die();
}

function watchCommits(sqlite) {
  sqlite.DatabaseSync = class extends sqlite.DatabaseSync {
    exec(sql) {
      if (sql !== "COMMIT") return super.exec(sql);
      const isThere = this.prepare(STATE).all(task)[0]?.name === state;
      if (taken !== undefined && !isThere) die();
      super.exec(sql);
      if (isThere) taken ??= 0;
      step();
    }
  };
}

if (Number.parseInt(process.versions.node, 10) >= 24) watchCommits(require("node:sqlite"));
const { dlopen } = process;
process.dlopen = (module, ...rest) => {
  dlopen(module, ...rest);
  if (module.exports.DatabaseSync) watchCommits(module.exports);
};

const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (options) {
  const result = spawn.call(this, options);
  this.once("exit", step);
  step();
  return result;
};

// An attempt may stay in its state until the command ends.
process.on("exit", () => taken !== undefined && die());

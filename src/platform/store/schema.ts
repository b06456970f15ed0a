/**
 * `MIGRATIONS[n]` takes the database from version n to n + 1. A released entry is never edited.
 * Times are milliseconds since the epoch.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

  -- State: what only the database knows.

  CREATE TABLE states (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    assignee TEXT,
    lease_until INTEGER,
    resolution TEXT,
    updated_at INTEGER NOT NULL
  ) WITHOUT ROWID;
  CREATE INDEX states_by_lease ON states (lease_until) WHERE lease_until IS NOT NULL;

  -- History and notes, append-only. uid names an event in every clone.
  CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    uid TEXT NOT NULL,
    task TEXT NOT NULL,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    event TEXT NOT NULL,
    from_status TEXT,
    to_status TEXT,
    message TEXT
  );
  CREATE UNIQUE INDEX events_by_task ON events (task, uid);

  CREATE TABLE data (
    task TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    PRIMARY KEY (task, key)
  ) WITHOUT ROWID;

  -- Runs, whichever tracker their tasks are in. The JSON records are described in model/attempt.ts.

  CREATE TABLE runs (id TEXT PRIMARY KEY, record TEXT NOT NULL, ended_at AS (record ->> 'endedAt'));

  CREATE TABLE attempts (id TEXT PRIMARY KEY, record TEXT NOT NULL, ended_at INTEGER AS (record ->> 'endedAt') STORED);
  CREATE INDEX attempts_open ON attempts (ended_at) WHERE ended_at IS NULL;
  CREATE TABLE attempt_tasks (task TEXT NOT NULL, attempt TEXT NOT NULL, PRIMARY KEY (task, attempt)) WITHOUT ROWID;

  -- The process groups that a run has started, so that another can end them if it dies.
  CREATE TABLE processes (run TEXT NOT NULL, leader TEXT NOT NULL, PRIMARY KEY (run, leader)) WITHOUT ROWID;

  -- A row is both the record of a landing under way and the lock on its branch.
  CREATE TABLE landings (target TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;

  -- Background sessions (model/session.ts), and what is known of agents' conversations (model/caller.ts).

  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    record TEXT NOT NULL,
    status TEXT AS (record ->> 'status'),
    notify TEXT AS (record ->> 'notify')
  );
  CREATE INDEX sessions_open ON sessions (status) WHERE status = 'running';
  CREATE INDEX sessions_awaited ON sessions (notify) WHERE notify IS NOT NULL;

  CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    record TEXT NOT NULL,
    process TEXT AS (record ->> 'process'),
    seen_at INTEGER AS (record ->> 'seenAt')
  );
  CREATE INDEX conversations_by_process ON conversations (process, seen_at) WHERE process IS NOT NULL;
  CREATE INDEX conversations_by_age ON conversations (seen_at);

  -- What a task's source said at its last import, so that the next can tell who changed what.
  CREATE TABLE baselines (task TEXT PRIMARY KEY, said TEXT NOT NULL);

  -- The index of the task files. A broken or missing file keeps its last good content.

  CREATE TABLE files (
    n INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL,
    stamp TEXT NOT NULL,
    health TEXT NOT NULL, -- ok, unwritten (imported, not yet on disk), broken or missing
    problem TEXT,
    title TEXT NOT NULL,
    kind TEXT NOT NULL,
    priority INTEGER NOT NULL,
    labels TEXT NOT NULL,
    parent TEXT,
    depends_on TEXT NOT NULL,
    source TEXT,
    created_at INTEGER NOT NULL
  );
  CREATE INDEX files_stamps ON files (id, path, stamp, health);
  CREATE INDEX files_by_parent ON files (parent) WHERE parent IS NOT NULL;
  CREATE INDEX files_by_source ON files (lower(source ->> 'id')) WHERE source IS NOT NULL;
  CREATE INDEX files_unwell ON files (health) WHERE health <> 'ok' OR problem IS NOT NULL;

  -- Apart from files, so that lists do not read through descriptions.
  CREATE TABLE texts (
    n INTEGER PRIMARY KEY,
    anchors TEXT NOT NULL,
    fields TEXT NOT NULL,
    description TEXT NOT NULL,
    text TEXT NOT NULL
  );
  CREATE INDEX texts_anchored ON texts (n) WHERE anchors <> '[]';

  -- Where anchors were last found. Emptying it costs only time.
  CREATE TABLE sightings (anchor TEXT PRIMARY KEY, sighting TEXT NOT NULL);

  CREATE TABLE dependents (blocker TEXT NOT NULL, task TEXT NOT NULL, PRIMARY KEY (blocker, task)) WITHOUT ROWID;

  CREATE VIRTUAL TABLE search USING fts5 (
    title, body, notes,
    content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
  );

  -- The engine's answers for the unfinished tasks; see tasks/schedule.ts. Whoever writes, these triggers note what
  -- is out of date: one task's answer, or by deleting the meta key 'schedule' all of them.

  CREATE TABLE schedule (id TEXT PRIMARY KEY, held INTEGER NOT NULL, chain INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE schedule_changes (id TEXT PRIMARY KEY) WITHOUT ROWID;

  CREATE TRIGGER status_changed AFTER UPDATE OF status ON states
  WHEN old.status <> new.status
    AND (old.status IN ('done', 'cancelled', 'blocked') OR new.status IN ('done', 'cancelled', 'blocked'))
  BEGIN INSERT INTO schedule_changes VALUES (new.id) ON CONFLICT DO NOTHING; END;

  CREATE TRIGGER file_indexed BEFORE INSERT ON files WHEN EXISTS (SELECT 1 FROM meta WHERE key = 'schedule')
  BEGIN
    INSERT INTO schedule_changes SELECT new.id WHERE NOT EXISTS (SELECT 1 FROM files WHERE id = new.id) ON CONFLICT DO NOTHING;
    DELETE FROM meta WHERE key = 'schedule' AND EXISTS (
      SELECT 1 FROM files WHERE id = new.id
        AND (health, kind, parent, depends_on) IS NOT (new.health, new.kind, new.parent, new.depends_on));
  END;

  CREATE TRIGGER file_health_changed AFTER UPDATE OF health ON files WHEN old.health <> new.health
  BEGIN DELETE FROM meta WHERE key = 'schedule'; END;

  CREATE TRIGGER file_forgotten AFTER DELETE ON files
  BEGIN DELETE FROM meta WHERE key = 'schedule'; END;
  `,
  // Processes now have records outside the database. platform/upgrade moves those of version 1 there, and converts
  // its attempts, which takes git as well.
  `
  UPDATE runs SET record = json_set(record, '$.leaders', (SELECT json_group_array(json(leader)) FROM processes WHERE run = runs.id))
  WHERE ended_at IS NULL;
  DROP TABLE processes;

  CREATE TRIGGER one_open_attempt_a_task BEFORE INSERT ON attempt_tasks
  WHEN (
    SELECT count(*) FROM attempts WHERE ended_at IS NULL AND record ->> 'role' = 'work'
      AND (id = new.attempt OR id IN (SELECT attempt FROM attempt_tasks WHERE task = new.task))) > 1
  BEGIN SELECT raise(ABORT, 'the task has an open attempt already'); END;
  `,
  // Every command looks for deferrals that have ended.
  "CREATE INDEX blocked_states ON states (resolution) WHERE status = 'blocked';",
  `
  -- The finished tasks whose work the checked-out branch lacks; see tasks/landed/follow.ts. Whoever writes, the
  -- triggers note that this is out of date, by deleting the meta key 'followed'.

  CREATE TABLE absences (task TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;

  CREATE TRIGGER landing_recorded AFTER INSERT ON data WHEN new.key = 'commit'
  BEGIN DELETE FROM meta WHERE key = 'followed'; END;

  CREATE TRIGGER landing_changed AFTER UPDATE ON data WHEN new.key = 'commit'
  BEGIN DELETE FROM meta WHERE key = 'followed'; END;

  CREATE TRIGGER landed_task_moved AFTER UPDATE OF status ON states
  WHEN old.status <> new.status AND EXISTS (SELECT 1 FROM data WHERE task = new.id AND key = 'commit')
  BEGIN DELETE FROM meta WHERE key = 'followed'; END;
  `,
];

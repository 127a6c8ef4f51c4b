/** "Retn": marks the file as ours. */
export const APPLICATION_ID = 0x5265746e;

/** A condition on an entry of format 1: a plain resume takes its task up again. */
export const RESUMABLE_IN_FORMAT_1 = `status = 'interrupted'
    OR error_code IN ('quota_exhausted', 'rate_limited', 'overloaded', 'unreachable', 'stalled', 'stopped', 'engine_closed',
      'budget', 'missing_key', 'missing_tool', 'no_price', 'route_changed', 'no_worker', 'unnamed_key')
    OR (status = 'timeout' AND json_valid(json) AND json ->> 'stalled')
    OR (error_code IN ('auth', 'not_found', 'tls', 'redirect') AND json_valid(json) AND json ->> 'api_calls' = 0)`;

export const TABLES_SINCE_FORMAT_1 = `
  -- The name and the message are JSON.
  CREATE TABLE store.workflow_steps (
    delegation TEXT NOT NULL,
    name TEXT NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (delegation, name)
  );
  CREATE TABLE store.workflow_log (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    delegation TEXT NOT NULL,
    at INTEGER NOT NULL,
    message TEXT NOT NULL
  );
  CREATE INDEX store.workflow_log_in_order ON workflow_log (delegation, seq);

  -- A provider's batch, from the intent to submit it.
  CREATE TABLE store.batches (
    id TEXT PRIMARY KEY,
    delegation TEXT NOT NULL,
    json TEXT NOT NULL
  );
  CREATE INDEX store.batches_by_delegation ON batches (delegation);

  -- A task's request, from when it is in a batch until its transcript has the result.
  CREATE TABLE store.batch_requests (
    delegation TEXT NOT NULL,
    task INTEGER NOT NULL,
    batch TEXT NOT NULL,
    line INTEGER NOT NULL,
    json TEXT NOT NULL,
    result TEXT,
    PRIMARY KEY (delegation, task)
  );
  CREATE INDEX store.batch_requests_by_line ON batch_requests (batch, line);
`;

/** Element n takes a store from version n to n + 1. A released element never changes. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE store.delegations (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    root TEXT NOT NULL,
    depth INTEGER NOT NULL,
    parent_delegation TEXT,
    parent_task INTEGER,
    parent_call TEXT,
    plan TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    ended_at INTEGER,
    -- Over all its runs that ended in good order.
    duration_ms INTEGER NOT NULL,
    -- 0 until its last task is stored.
    whole INTEGER NOT NULL,
    -- On a root: the lock of the engine that runs its tree.
    owner TEXT
  );
  CREATE INDEX store.delegations_by_parent ON delegations (parent_delegation, parent_task);
  CREATE INDEX store.delegations_by_root ON delegations (root);
  CREATE INDEX store.delegations_by_session ON delegations (session, depth);

  -- The routes and schemas that tasks share.
  CREATE TABLE store.parts (
    delegation TEXT NOT NULL,
    part INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (delegation, part)
  );

  -- The input, a page to a row, until every task of it is routed and in tasks.
  CREATE TABLE store.backlog (
    delegation TEXT NOT NULL,
    first INTEGER NOT NULL,
    size INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (delegation, first)
  );

  CREATE TABLE store.tasks (
    delegation TEXT NOT NULL,
    task INTEGER NOT NULL,
    unit INTEGER,
    json TEXT NOT NULL,
    PRIMARY KEY (delegation, task)
  );
  CREATE INDEX store.tasks_by_unit ON tasks (delegation, unit) WHERE unit IS NOT NULL;

  -- When each child took its first slot, in its latest run. 0 while it waits to run again.
  CREATE TABLE store.starts (
    delegation TEXT NOT NULL,
    task INTEGER NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (delegation, task)
  );

  CREATE TABLE store.steps (
    delegation TEXT NOT NULL,
    task INTEGER NOT NULL,
    step INTEGER NOT NULL,
    at INTEGER NOT NULL,
    -- The place in its route's chain that the child last sent a request to.
    leg INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (delegation, task, step)
  );

  CREATE TABLE store.entries (
    seq INTEGER PRIMARY KEY,
    delegation TEXT NOT NULL,
    task INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    -- 0 once a later attempt has begun.
    current INTEGER NOT NULL,
    unit INTEGER,
    status TEXT NOT NULL,
    error_code TEXT,
    input_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    estimated INTEGER NOT NULL,
    cost_usd REAL,
    at INTEGER NOT NULL,
    json TEXT NOT NULL,
    UNIQUE (delegation, task, attempt)
  );
  CREATE INDEX store.entries_in_order ON entries (delegation, seq);
  CREATE INDEX store.entries_by_unit ON entries (delegation, unit) WHERE unit IS NOT NULL;

  CREATE TABLE store.units (
    delegation TEXT NOT NULL,
    unit INTEGER NOT NULL,
    id TEXT NOT NULL UNIQUE,
    name TEXT,
    -- Its tasks that have no entry. Null while they are being stored. At 0 the unit is offered, and never changes.
    open INTEGER,
    PRIMARY KEY (delegation, unit)
  );

  -- Units that are complete and not acknowledged.
  CREATE TABLE store.offers (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    id TEXT NOT NULL UNIQUE
  );
  CREATE INDEX store.offers_by_session ON offers (session, seq);

  CREATE TRIGGER store.offer_unit AFTER UPDATE OF open ON units WHEN new.open = 0 BEGIN
    INSERT INTO offers (session, id) SELECT session, new.id FROM delegations WHERE id = new.delegation;
  END;

  -- From other processes to the owner of a tree.
  CREATE TABLE store.orders (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    owner TEXT NOT NULL,
    json TEXT NOT NULL,
    obeyed INTEGER
  );
  `,
  `
  -- Columns for what queries filter and sum. Only a reply or a failure has tokens and a cost, and only a failure a code.
  ALTER TABLE store.steps RENAME COLUMN leg TO deployment;
  ALTER TABLE store.steps ADD COLUMN type TEXT NOT NULL DEFAULT '';
  ALTER TABLE store.steps ADD COLUMN input_tokens INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE store.steps ADD COLUMN output_tokens INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE store.steps ADD COLUMN cost_usd REAL;
  ALTER TABLE store.steps ADD COLUMN error_code TEXT;
  -- The part that deployment is a place in: the task's route then, its judge's, or one of escalate_to. Null means the task's.
  ALTER TABLE store.steps ADD COLUMN route INTEGER;
  UPDATE store.steps SET type = json ->> 'type', cost_usd = json ->> 'costUsd',
    input_tokens = coalesce(json ->> '$.tokens.input', 0), output_tokens = coalesce(json ->> '$.tokens.output', 0),
    error_code = iif(json ->> 'type' = 'failure', json ->> '$.problem.code', NULL)
  WHERE json_valid(json);

  -- 1 while the tasks of a file are being stored. If its owner dies before the last, the call never existed.
  ALTER TABLE store.delegations ADD COLUMN staged INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX store.staged_delegations ON delegations (id) WHERE staged;

  -- Whether a plain resume takes the task up again. The codes are those of format 1.
  ALTER TABLE store.entries ADD COLUMN resumable INTEGER NOT NULL DEFAULT 0;
  UPDATE store.entries SET resumable = 1 WHERE ${RESUMABLE_IN_FORMAT_1};

  -- An entry that a later task may take has its task's key, and in basis what else the answer rests on.
  ALTER TABLE store.entries ADD COLUMN key TEXT;
  ALTER TABLE store.entries ADD COLUMN basis TEXT;
  -- On an entry that took an earlier answer: the seq of the entry that first gave it, which may have been pruned since.
  ALTER TABLE store.entries ADD COLUMN origin INTEGER;
  CREATE INDEX store.entries_by_key ON entries (key) WHERE key IS NOT NULL;

  ALTER TABLE store.entries ADD COLUMN cache_write_tokens INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE store.entries ADD COLUMN cache_saved_usd REAL NOT NULL DEFAULT 0;

  -- A workflow's name as JSON, or 'null' if it has none. Null for any other delegation.
  ALTER TABLE store.delegations ADD COLUMN workflow TEXT;
  -- How a workflow's latest run ended. Null until it has.
  ALTER TABLE store.delegations ADD COLUMN outcome TEXT;
  -- Above 0 for a task that its workflow no longer asks for. It is 2 if the task had an entry, which is then not current.
  ALTER TABLE store.tasks ADD COLUMN dropped INTEGER NOT NULL DEFAULT 0;

  ${TABLES_SINCE_FORMAT_1}`,
];

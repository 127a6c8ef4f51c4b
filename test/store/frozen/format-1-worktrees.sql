PRAGMA auto_vacuum = 2;
PRAGMA application_id = 1382380654;
PRAGMA user_version = 1;
BEGIN;
CREATE TABLE delegations (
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
CREATE INDEX delegations_by_parent ON delegations (parent_delegation, parent_task);
CREATE INDEX delegations_by_root ON delegations (root);
CREATE INDEX delegations_by_session ON delegations (session, depth);
CREATE TABLE parts (
    delegation TEXT NOT NULL,
    part INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (delegation, part)
  );
CREATE TABLE backlog (
    delegation TEXT NOT NULL,
    first INTEGER NOT NULL,
    size INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (delegation, first)
  );
CREATE TABLE tasks (
    delegation TEXT NOT NULL,
    task INTEGER NOT NULL,
    unit INTEGER,
    json TEXT NOT NULL,
    PRIMARY KEY (delegation, task)
  );
CREATE INDEX tasks_by_unit ON tasks (delegation, unit) WHERE unit IS NOT NULL;
CREATE TABLE starts (
    delegation TEXT NOT NULL,
    task INTEGER NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (delegation, task)
  );
CREATE TABLE steps (
    delegation TEXT NOT NULL,
    task INTEGER NOT NULL,
    step INTEGER NOT NULL,
    at INTEGER NOT NULL,
    -- The place in its route's chain that the child last sent a request to.
    leg INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (delegation, task, step)
  );
CREATE TABLE entries (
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
CREATE INDEX entries_in_order ON entries (delegation, seq);
CREATE INDEX entries_by_unit ON entries (delegation, unit) WHERE unit IS NOT NULL;
CREATE TABLE units (
    delegation TEXT NOT NULL,
    unit INTEGER NOT NULL,
    id TEXT NOT NULL UNIQUE,
    name TEXT,
    -- Its tasks that have no entry. Null while they are being stored. At 0 the unit is offered, and never changes.
    open INTEGER,
    PRIMARY KEY (delegation, unit)
  );
CREATE TABLE offers (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    id TEXT NOT NULL UNIQUE
  );
CREATE INDEX offers_by_session ON offers (session, seq);
CREATE TABLE orders (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    owner TEXT NOT NULL,
    json TEXT NOT NULL,
    obeyed INTEGER
  );
INSERT INTO delegations VALUES ('deleg_2f87b6e8','cli','deleg_2f87b6e8',1,NULL,NULL,NULL,'{"settings":{"workspace":"{{FOLDER}}/workspace","closedPaths":["{{FOLDER}}/home"],"terminal":{"backend":"local","cwd":".","timeoutSeconds":180,"passthrough":[]},"isolation":{"root":"{{FOLDER}}/workspace","folder":"","base":"{{BASE}}"},"tools":["read_file","list_files","search_files","write_file","edit_file","terminal"],"mcpServers":[],"hostTools":[],"approves":false,"maxIterations":250,"maxRetries":3,"idleTimeoutMs":600000},"budget":{},"independentCompletions":false,"maxConcurrentChildren":10,"flags":{},"maxSpawnDepth":1,"orchestratorEnabled":true,"maxSummaryChars":24000,"background":false,"inputs":[],"backend":"default","context":null}',1798611083856,1798611108885,25012,1,NULL);
INSERT INTO delegations VALUES ('deleg_776d8147','bg','deleg_776d8147',1,NULL,NULL,NULL,'{"settings":{"workspace":"{{FOLDER}}/workspace","closedPaths":["{{FOLDER}}/home"],"terminal":{"backend":"local","cwd":".","timeoutSeconds":180,"passthrough":[]},"isolation":{"root":"{{FOLDER}}/workspace","folder":"","base":"{{BASE}}"},"tools":["read_file","list_files","search_files","write_file","edit_file","terminal"],"mcpServers":[],"hostTools":[],"approves":false,"maxIterations":250,"maxRetries":3,"idleTimeoutMs":600000},"budget":{},"independentCompletions":false,"maxConcurrentChildren":10,"maxSpawnDepth":1,"orchestratorEnabled":true,"maxSummaryChars":24000,"background":true,"backend":"default","context":null}',1798611114300,NULL,0,1,'12512-037c91470af5');
INSERT INTO delegations VALUES ('deleg_76285e3b','cli','deleg_76285e3b',1,NULL,NULL,NULL,'{"settings":{"workspace":"{{FOLDER}}/workspace","closedPaths":["{{FOLDER}}/home"],"terminal":{"backend":"local","cwd":".","timeoutSeconds":180,"passthrough":[]},"isolation":{"root":"{{FOLDER}}/workspace","folder":"","base":"{{BASE}}"},"tools":["read_file","list_files","search_files","write_file","edit_file","terminal"],"mcpServers":[],"hostTools":[],"approves":false,"maxIterations":250,"maxRetries":3,"idleTimeoutMs":600000},"budget":{},"independentCompletions":false,"maxConcurrentChildren":10,"flags":{},"maxSpawnDepth":1,"orchestratorEnabled":true,"maxSummaryChars":24000,"background":false,"inputs":[],"backend":"default","context":null}',1798611115076,NULL,0,1,'12511-357ba83a2f29');
INSERT INTO parts VALUES ('deleg_2f87b6e8',0,'{"legs":[{"target":{"provider":"custom","model":"sim","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"none"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{},"price":null},"hasHeaders":false,"keyMark":"e3b0"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_776d8147',0,'{"legs":[{"target":{"provider":"custom","model":"sim","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"none"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{},"price":null},"hasHeaders":false,"keyMark":"e3b0"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_76285e3b',0,'{"legs":[{"target":{"provider":"custom","model":"sim","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"none"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{},"price":null},"hasHeaders":false,"keyMark":"e3b0"}],"profile":null}');
INSERT INTO tasks VALUES ('deleg_2f87b6e8',0,NULL,'{"goal":"dirty","role":"leaf","route":0}');
INSERT INTO tasks VALUES ('deleg_2f87b6e8',1,NULL,'{"goal":"commit","role":"leaf","route":0}');
INSERT INTO tasks VALUES ('deleg_2f87b6e8',2,NULL,'{"goal":"idle","role":"leaf","route":0}');
INSERT INTO tasks VALUES ('deleg_776d8147',0,1,'{"goal":"back","role":"leaf","unit":1,"route":0}');
INSERT INTO tasks VALUES ('deleg_76285e3b',0,NULL,'{"goal":"done","role":"leaf","route":0}');
INSERT INTO tasks VALUES ('deleg_76285e3b',1,NULL,'{"goal":"cut","role":"leaf","route":0}');
INSERT INTO starts VALUES ('deleg_2f87b6e8',0,1798611083986);
INSERT INTO starts VALUES ('deleg_2f87b6e8',1,1798611083988);
INSERT INTO starts VALUES ('deleg_2f87b6e8',2,1798611083988);
INSERT INTO starts VALUES ('deleg_776d8147',0,1798611114735);
INSERT INTO starts VALUES ('deleg_76285e3b',0,1798611115259);
INSERT INTO starts VALUES ('deleg_76285e3b',1,1798611115300);
INSERT INTO steps VALUES ('deleg_2f87b6e8',2,0,1798611100248,0,'{"type":"reply","text":"nothing","calls":[],"finish":"stop","tokens":{"input":780,"cached_input":0,"output":2},"costUsd":null}');
INSERT INTO steps VALUES ('deleg_2f87b6e8',1,0,1798611101526,0,'{"type":"reply","text":"","calls":[{"id":"call_2_0","name":"write_file","args":"{\"path\":\"commit.txt\",\"content\":\"commit\"}"}],"finish":"stop","tokens":{"input":780,"cached_input":0,"output":13},"costUsd":null}');
INSERT INTO steps VALUES ('deleg_2f87b6e8',0,0,1798611101527,0,'{"type":"reply","text":"","calls":[{"id":"call_3_0","name":"write_file","args":"{\"path\":\"dirty.txt\",\"content\":\"dirty\"}"}],"finish":"stop","tokens":{"input":780,"cached_input":0,"output":12},"costUsd":null}');
INSERT INTO steps VALUES ('deleg_2f87b6e8',1,1,1798611108365,0,'{"type":"tool","callId":"call_2_0","name":"write_file","text":"Created commit.txt (6 bytes).","failed":false,"effect":{"wrote":"commit.txt"}}');
INSERT INTO steps VALUES ('deleg_2f87b6e8',0,1,1798611108405,0,'{"type":"tool","callId":"call_3_0","name":"write_file","text":"Created dirty.txt (5 bytes).","failed":false,"effect":{"wrote":"dirty.txt"}}');
INSERT INTO steps VALUES ('deleg_2f87b6e8',1,2,1798611108449,0,'{"type":"reply","text":"","calls":[{"id":"call_4_0","name":"terminal","args":"{\"command\":\"git add -A && git commit -qm mine\"}"}],"finish":"stop","tokens":{"input":847,"cached_input":0,"output":14},"costUsd":null}');
INSERT INTO steps VALUES ('deleg_2f87b6e8',0,2,1798611108593,0,'{"type":"reply","text":"did dirty","calls":[],"finish":"stop","tokens":{"input":846,"cached_input":0,"output":3},"costUsd":null}');
INSERT INTO steps VALUES ('deleg_2f87b6e8',1,3,1798611108694,0,'{"type":"tool","callId":"call_4_0","name":"terminal","text":"[Exit code 0]","failed":false,"effect":{"ran":{"command":"git add -A && git commit -qm mine","exit_code":0}}}');
INSERT INTO steps VALUES ('deleg_2f87b6e8',1,4,1798611108749,0,'{"type":"reply","text":"did commit","calls":[],"finish":"stop","tokens":{"input":909,"cached_input":0,"output":3},"costUsd":null}');
INSERT INTO steps VALUES ('deleg_776d8147',0,0,1798611115709,0,'{"type":"reply","text":"","calls":[{"id":"call_7_0","name":"write_file","args":"{\"path\":\"back.txt\",\"content\":\"back\"}"}],"finish":"stop","tokens":{"input":780,"cached_input":0,"output":12},"costUsd":null}');
INSERT INTO steps VALUES ('deleg_776d8147',0,1,1798611116642,0,'{"type":"tool","callId":"call_7_0","name":"write_file","text":"Created back.txt (4 bytes).","failed":false,"effect":{"wrote":"back.txt"}}');
INSERT INTO steps VALUES ('deleg_76285e3b',1,0,1798611117076,0,'{"type":"reply","text":"","calls":[{"id":"call_9_0","name":"write_file","args":"{\"path\":\"cut.txt\",\"content\":\"cut\"}"}],"finish":"stop","tokens":{"input":780,"cached_input":0,"output":11},"costUsd":null}');
INSERT INTO steps VALUES ('deleg_76285e3b',0,0,1798611117093,0,'{"type":"reply","text":"","calls":[{"id":"call_10_0","name":"write_file","args":"{\"path\":\"done.txt\",\"content\":\"done\"}"}],"finish":"stop","tokens":{"input":780,"cached_input":0,"output":12},"costUsd":null}');
INSERT INTO steps VALUES ('deleg_76285e3b',1,1,1798611117465,0,'{"type":"tool","callId":"call_9_0","name":"write_file","text":"Created cut.txt (3 bytes).","failed":false,"effect":{"wrote":"cut.txt"}}');
INSERT INTO steps VALUES ('deleg_76285e3b',0,1,1798611117520,0,'{"type":"tool","callId":"call_10_0","name":"write_file","text":"Created done.txt (4 bytes).","failed":false,"effect":{"wrote":"done.txt"}}');
INSERT INTO steps VALUES ('deleg_76285e3b',0,2,1798611117685,0,'{"type":"reply","text":"did done","calls":[],"finish":"stop","tokens":{"input":845,"cached_input":0,"output":2},"costUsd":null}');
INSERT INTO entries VALUES (1,'deleg_2f87b6e8',2,1,1,NULL,'completed',NULL,780,0,2,0,NULL,1798611102472,'{"task_index":2,"subagent_id":"sa-2-2f87b6e8","attempt":1,"role":"leaf","status":"completed","exit_reason":"completed","summary":"nothing","provider":"custom","model":"sim","fallback_activated":false,"tokens":{"input":780,"cached_input":0,"output":2},"api_calls":1,"cost_usd":null,"duration_seconds":16.261,"tool_trace":[],"worktree":{"path":"{{FOLDER}}/workspace/.retinue-worktrees/sa-2-2f87b6e8","branch":"retinue/sa-2-2f87b6e8","commits":0,"dirty":false,"pruned":true}}');
INSERT INTO entries VALUES (2,'deleg_2f87b6e8',0,1,1,NULL,'completed',NULL,1626,0,15,0,NULL,1798611108731,'{"task_index":0,"subagent_id":"sa-0-2f87b6e8","attempt":1,"role":"leaf","status":"completed","exit_reason":"completed","summary":"did dirty","provider":"custom","model":"sim","fallback_activated":false,"tokens":{"input":1626,"cached_input":0,"output":15},"api_calls":2,"cost_usd":null,"duration_seconds":24.606,"tool_trace":[{"tool":"write_file","target":"dirty.txt","args_bytes":38,"result_bytes":28,"status":"ok"}],"files_written":["dirty.txt"],"worktree":{"path":"{{FOLDER}}/workspace/.retinue-worktrees/sa-0-2f87b6e8","branch":"retinue/sa-0-2f87b6e8","commits":0,"dirty":true,"pruned":false}}');
INSERT INTO entries VALUES (3,'deleg_2f87b6e8',1,1,1,NULL,'completed',NULL,2536,0,30,0,NULL,1798611108869,'{"task_index":1,"subagent_id":"sa-1-2f87b6e8","attempt":1,"role":"leaf","status":"completed","exit_reason":"completed","summary":"did commit","provider":"custom","model":"sim","fallback_activated":false,"tokens":{"input":2536,"cached_input":0,"output":30},"api_calls":3,"cost_usd":null,"duration_seconds":24.761,"tool_trace":[{"tool":"write_file","target":"commit.txt","args_bytes":40,"result_bytes":29,"status":"ok"},{"tool":"terminal","args_bytes":47,"result_bytes":13,"status":"ok"}],"files_written":["commit.txt"],"commands":[{"command":"git add -A && git commit -qm mine","exit_code":0}],"worktree":{"path":"{{FOLDER}}/workspace/.retinue-worktrees/sa-1-2f87b6e8","branch":"retinue/sa-1-2f87b6e8","commits":1,"dirty":false,"pruned":false}}');
INSERT INTO entries VALUES (4,'deleg_76285e3b',0,1,1,NULL,'completed',NULL,1625,0,14,0,NULL,1798611117837,'{"task_index":0,"subagent_id":"sa-0-76285e3b","attempt":1,"role":"leaf","status":"completed","exit_reason":"completed","summary":"did done","provider":"custom","model":"sim","fallback_activated":false,"tokens":{"input":1625,"cached_input":0,"output":14},"api_calls":2,"cost_usd":null,"duration_seconds":2.426,"tool_trace":[{"tool":"write_file","target":"done.txt","args_bytes":36,"result_bytes":27,"status":"ok"}],"files_written":["done.txt"],"worktree":{"path":"{{FOLDER}}/workspace/.retinue-worktrees/sa-0-76285e3b","branch":"retinue/sa-0-76285e3b","commits":0,"dirty":true,"pruned":false}}');
INSERT INTO units VALUES ('deleg_776d8147',1,'deleg_776d8147',NULL,1);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('offers',0);
CREATE TRIGGER offer_unit AFTER UPDATE OF open ON units WHEN new.open = 0 BEGIN
    INSERT INTO offers (session, id) SELECT session, new.id FROM delegations WHERE id = new.delegation;
  END;
COMMIT;

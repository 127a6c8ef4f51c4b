PRAGMA auto_vacuum = 2;
PRAGMA application_id = 1382380654;
PRAGMA user_version = 2;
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
  , staged INTEGER NOT NULL DEFAULT 0, workflow TEXT, outcome TEXT);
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
    json TEXT NOT NULL, dropped INTEGER NOT NULL DEFAULT 0,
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
    deployment INTEGER NOT NULL,
    json TEXT NOT NULL, type TEXT NOT NULL DEFAULT '', input_tokens INTEGER NOT NULL DEFAULT 0, output_tokens INTEGER NOT NULL DEFAULT 0, cost_usd REAL, error_code TEXT, route INTEGER,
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
    json TEXT NOT NULL, resumable INTEGER NOT NULL DEFAULT 0, key TEXT, basis TEXT, origin INTEGER, cache_write_tokens INTEGER NOT NULL DEFAULT 0, cache_saved_usd REAL NOT NULL DEFAULT 0,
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
CREATE INDEX staged_delegations ON delegations (id) WHERE staged;
CREATE INDEX entries_by_key ON entries (key) WHERE key IS NOT NULL;
CREATE TABLE workflow_steps (
    delegation TEXT NOT NULL,
    name TEXT NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (delegation, name)
  );
CREATE TABLE workflow_log (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    delegation TEXT NOT NULL,
    at INTEGER NOT NULL,
    message TEXT NOT NULL
  );
CREATE INDEX workflow_log_in_order ON workflow_log (delegation, seq);
CREATE TABLE batches (
    id TEXT PRIMARY KEY,
    delegation TEXT NOT NULL,
    json TEXT NOT NULL
  );
CREATE INDEX batches_by_delegation ON batches (delegation);
CREATE TABLE batch_requests (
    delegation TEXT NOT NULL,
    task INTEGER NOT NULL,
    batch TEXT NOT NULL,
    line INTEGER NOT NULL,
    json TEXT NOT NULL,
    result TEXT,
    PRIMARY KEY (delegation, task)
  );
CREATE INDEX batch_requests_by_line ON batch_requests (batch, line);
INSERT INTO delegations VALUES ('deleg_27f5b4c9','finished','deleg_27f5b4c9',1,NULL,NULL,NULL,'{"settings":{"workspace":"{{FOLDER}}/workspace","closedPaths":["{{FOLDER}}/home"],"instructions":"Sé breve.","terminal":{"backend":"local","cwd":".","timeoutSeconds":180,"passthrough":[]},"tools":["read_file","list_files","search_files","write_file","edit_file","terminal"],"mcpServers":[],"hostTools":[],"approves":false,"enforcesSchema":true,"maxIterations":250,"maxRetries":3,"idleTimeoutMs":600000},"budget":{},"independentCompletions":false,"maxConcurrentChildren":20,"maxSpawnDepth":2,"orchestratorEnabled":true,"maxSummaryChars":24000,"options":{"budget":{}},"background":false,"backend":"default","context":"Für alle."}',1798612964243,1798612964508,262,1,NULL,0,NULL,NULL);
INSERT INTO delegations VALUES ('deleg_6edbea3c','delivered','deleg_6edbea3c',1,NULL,NULL,NULL,'{"settings":{"workspace":"{{FOLDER}}/workspace","closedPaths":["{{FOLDER}}/home"],"instructions":"Sé breve.","terminal":{"backend":"local","cwd":".","timeoutSeconds":180,"passthrough":[]},"tools":["read_file","list_files","search_files","write_file","edit_file","terminal"],"mcpServers":[],"hostTools":[],"approves":false,"enforcesSchema":true,"maxIterations":250,"maxRetries":3,"idleTimeoutMs":600000},"budget":{},"independentCompletions":false,"maxConcurrentChildren":20,"maxSpawnDepth":2,"orchestratorEnabled":true,"maxSummaryChars":24000,"options":{"budget":{}},"background":true,"backend":"frozen","context":null}',1798612964528,1798612964629,100,1,NULL,0,NULL,NULL);
INSERT INTO delegations VALUES ('deleg_cbdb8ef4','continued','deleg_cbdb8ef4',1,NULL,NULL,NULL,'{"settings":{"workspace":"{{FOLDER}}/workspace","closedPaths":["{{FOLDER}}/home"],"instructions":"Sé breve.","terminal":{"backend":"local","cwd":".","timeoutSeconds":180,"passthrough":[]},"tools":["read_file","list_files","search_files","write_file","edit_file","terminal"],"mcpServers":[],"hostTools":[],"approves":false,"enforcesSchema":true,"maxIterations":250,"maxRetries":3,"idleTimeoutMs":600000},"budget":{},"independentCompletions":false,"maxConcurrentChildren":20,"maxSpawnDepth":2,"orchestratorEnabled":true,"maxSummaryChars":24000,"options":{"budget":{}},"background":true,"backend":"default","context":null,"pauses":[[1798612964677,1798612964693]]}',1798612964650,1798612964725,57,1,NULL,0,NULL,NULL);
INSERT INTO delegations VALUES ('deleg_3a3b893d','cli','deleg_3a3b893d',1,NULL,NULL,NULL,'{"settings":{"workspace":"{{FOLDER}}/workspace","closedPaths":["{{FOLDER}}/home"],"instructions":"Sé breve.","terminal":{"backend":"local","cwd":".","timeoutSeconds":180,"passthrough":[]},"tools":["read_file","list_files","search_files","write_file","edit_file","terminal"],"mcpServers":[],"hostTools":[],"approves":false,"enforcesSchema":true,"maxIterations":250,"maxRetries":3,"idleTimeoutMs":600000},"budget":{"maxTasks":1},"independentCompletions":false,"maxConcurrentChildren":20,"flags":{"model":"flagged","baseUrl":"{{ORIGIN}}/v1","keyEnv":"FROZEN_KEY"},"maxSpawnDepth":2,"orchestratorEnabled":true,"maxSummaryChars":24000,"options":{"budget":{"maxTasks":1}},"background":false,"inputs":["{{FOLDER}}/tasks.jsonl"],"backend":"default","context":null,"origin":{"name":"{{FOLDER}}/tasks.jsonl"}}',1798612965164,1798612965261,94,1,NULL,0,NULL,NULL);
INSERT INTO delegations VALUES ('deleg_d1c35631','stopped','deleg_d1c35631',1,NULL,NULL,NULL,'{"settings":{"workspace":"{{FOLDER}}/workspace","closedPaths":["{{FOLDER}}/home"],"instructions":"Sé breve.","terminal":{"backend":"local","cwd":".","timeoutSeconds":180,"passthrough":[]},"tools":["read_file","list_files","search_files","write_file","edit_file","terminal"],"mcpServers":[],"hostTools":[],"approves":false,"enforcesSchema":true,"maxIterations":250,"maxRetries":3,"idleTimeoutMs":600000},"budget":{},"independentCompletions":false,"maxConcurrentChildren":20,"maxSpawnDepth":2,"orchestratorEnabled":true,"maxSummaryChars":24000,"options":{"budget":{}},"background":true,"backend":"default","context":null}',1798612965474,1798612965517,43,1,NULL,0,NULL,NULL);
INSERT INTO delegations VALUES ('deleg_c6d4bfb7','midway','deleg_c6d4bfb7',1,NULL,NULL,NULL,'{"settings":{"workspace":"{{FOLDER}}/workspace","closedPaths":["{{FOLDER}}/home"],"instructions":"Sé breve.","terminal":{"backend":"local","cwd":".","timeoutSeconds":180,"passthrough":[]},"tools":["read_file","list_files","search_files","write_file","edit_file","terminal"],"mcpServers":[],"hostTools":[],"approves":false,"enforcesSchema":true,"maxIterations":250,"maxRetries":3,"idleTimeoutMs":600000},"budget":{},"independentCompletions":false,"maxConcurrentChildren":20,"maxSpawnDepth":2,"orchestratorEnabled":true,"maxSummaryChars":24000,"options":{"budget":{}},"background":true,"backend":"frozen","context":null}',1798612965531,NULL,0,1,'4348-8c8e86cc98d0',0,NULL,NULL);
INSERT INTO delegations VALUES ('deleg_58c8a6f3','tree','deleg_58c8a6f3',1,NULL,NULL,NULL,'{"settings":{"workspace":"{{FOLDER}}/workspace","closedPaths":["{{FOLDER}}/home"],"instructions":"Sé breve.","terminal":{"backend":"local","cwd":".","timeoutSeconds":180,"passthrough":[]},"tools":["read_file","list_files","search_files","write_file","edit_file","terminal"],"mcpServers":[],"hostTools":[],"approves":false,"enforcesSchema":true,"maxIterations":250,"maxRetries":3,"idleTimeoutMs":600000},"budget":{},"independentCompletions":false,"maxConcurrentChildren":20,"maxSpawnDepth":2,"orchestratorEnabled":true,"maxSummaryChars":24000,"options":{"budget":{}},"background":true,"backend":"default","context":null}',1798612965558,NULL,0,1,'4348-f81a26de2574',0,NULL,NULL);
INSERT INTO delegations VALUES ('deleg_f645f006','backlog','deleg_f645f006',1,NULL,NULL,NULL,'{"settings":{"workspace":"{{FOLDER}}/workspace","closedPaths":["{{FOLDER}}/home"],"instructions":"Sé breve.","terminal":{"backend":"local","cwd":".","timeoutSeconds":180,"passthrough":[]},"tools":["read_file","list_files","search_files","write_file","edit_file","terminal"],"mcpServers":[],"hostTools":[],"approves":false,"enforcesSchema":true,"maxIterations":250,"maxRetries":3,"idleTimeoutMs":600000},"budget":{},"independentCompletions":false,"maxConcurrentChildren":20,"maxSpawnDepth":2,"orchestratorEnabled":true,"maxSummaryChars":24000,"options":{"budget":{}},"background":true,"backend":"frozen","context":null}',1798612965575,NULL,0,0,'4348-8c8e86cc98d0',0,NULL,NULL);
INSERT INTO delegations VALUES ('deleg_9fd46855','tree','deleg_58c8a6f3',2,'deleg_58c8a6f3',0,'call_22_0','{"settings":{"workspace":"{{FOLDER}}/workspace","closedPaths":["{{FOLDER}}/home"],"instructions":"Sé breve.","terminal":{"backend":"local","cwd":".","timeoutSeconds":180,"passthrough":[]},"tools":["read_file","list_files","search_files","write_file","edit_file","terminal"],"mcpServers":[],"hostTools":[],"approves":false,"enforcesSchema":true,"maxIterations":250,"maxRetries":3,"idleTimeoutMs":600000},"budget":{},"independentCompletions":false,"maxConcurrentChildren":20,"maxSpawnDepth":2,"orchestratorEnabled":true,"maxSummaryChars":24000,"options":{"budget":{}},"background":false,"backend":"default","context":null}',1798612965608,NULL,0,1,NULL,0,NULL,NULL);
INSERT INTO parts VALUES ('deleg_27f5b4c9',0,'{"legs":[{"target":{"provider":"lab","model":"main","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":{"input":1,"cachedInput":0.5,"output":2}},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_27f5b4c9',1,'{"schema":"{\"type\":\"object\",\"properties\":{\"count\":{\"type\":\"integer\"}},\"required\":[\"count\"]}"}');
INSERT INTO parts VALUES ('deleg_6edbea3c',0,'{"legs":[{"target":{"provider":"lab","model":"main","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":{"input":1,"cachedInput":0.5,"output":2}},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_6edbea3c',1,'{"legs":[{"target":{"provider":"lab","model":"gone","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":null},"hasHeaders":false,"keyMark":"2776"},{"target":{"provider":"lab","model":"main","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":{"input":1,"cachedInput":0.5,"output":2}},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_cbdb8ef4',0,'{"legs":[{"target":{"provider":"lab","model":"main","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":{"input":1,"cachedInput":0.5,"output":2}},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_cbdb8ef4',1,'{"legs":[{"target":{"provider":"lab","model":"main","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":{"input":1,"cachedInput":0.5,"output":2}},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_3a3b893d',0,'{"legs":[{"target":{"provider":"custom","model":"flagged","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":null},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_d1c35631',0,'{"legs":[{"target":{"provider":"lab","model":"main","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":{"input":1,"cachedInput":0.5,"output":2}},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_c6d4bfb7',0,'{"legs":[{"target":{"provider":"lab","model":"main","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":{"input":1,"cachedInput":0.5,"output":2}},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_c6d4bfb7',1,'{"legs":[{"target":{"provider":"chat_completions","model":"main","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":{"input":1,"cachedInput":0.5,"output":2}},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_c6d4bfb7',2,'{"legs":[{"target":{"provider":"codex_responses","model":"main","baseUrl":"{{ORIGIN}}/v1","apiMode":"codex_responses","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":{"input":1,"cachedInput":0.5,"output":2}},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_c6d4bfb7',3,'{"legs":[{"target":{"provider":"anthropic_messages","model":"main","baseUrl":"{{ORIGIN}}/v1","apiMode":"anthropic_messages","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":{"input":1,"cachedInput":0.5,"output":2}},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_c6d4bfb7',4,'{"legs":[{"target":{"provider":"custom","model":"verse","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"none"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{},"price":null},"hasHeaders":false,"keyMark":"e3b0"}],"profile":{"name":"poet","home":"{{FOLDER}}/home/profiles/poet","soul":"Tu es poète.","skills":[],"terminal":{"backend":"local","cwd":".","timeoutSeconds":180,"passthrough":[]}}}');
INSERT INTO parts VALUES ('deleg_58c8a6f3',0,'{"legs":[{"target":{"provider":"lab","model":"main","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":{"input":1,"cachedInput":0.5,"output":2}},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_f645f006',0,'{"legs":[{"target":{"provider":"lab","model":"main","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":{"input":1,"cachedInput":0.5,"output":2}},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO parts VALUES ('deleg_f645f006',1,'{"schema":"{\"type\":\"object\",\"properties\":{\"count\":{\"type\":\"integer\"}},\"required\":[\"count\"]}"}');
INSERT INTO parts VALUES ('deleg_9fd46855',0,'{"legs":[{"target":{"provider":"lab","model":"main","baseUrl":"{{ORIGIN}}/v1","apiMode":"chat_completions","keySource":{"kind":"env","name":"FROZEN_KEY"},"effort":null,"tier":null,"maxOutputTokens":null,"body":{},"limits":{"concurrent":50},"price":{"input":1,"cachedInput":0.5,"output":2}},"hasHeaders":false,"keyMark":"2776"}],"profile":null}');
INSERT INTO backlog VALUES ('deleg_f645f006',0,4,'{"schemas":["{\"type\":\"object\",\"properties\":{\"count\":{\"type\":\"integer\"}},\"required\":[\"count\"]}"],"tasks":[{"goal":"unread é","schema":-1,"group":"g","role":"leaf"},{"goal":"unread 2","schema":-1,"id":2,"role":"leaf"},{"goal":"routed","schema":-1,"role":"leaf"},{"goal":"count","schema":0,"role":"leaf"}]}');
INSERT INTO tasks VALUES ('deleg_27f5b4c9',0,NULL,'{"goal":"say naïve 日本語 😀 it''s \"quoted\" \\ \u0000 \n ","context":"naïve 日本語 😀 it''s \"quoted\" \\ \u0000 \n ","role":"leaf","id":7,"metadata":{"clé":["naïve 日本語 😀 it''s \"quoted\" \\ \u0000 \n "]},"route":0,"key":"1Bl8iIdilyoGghEhhe1MTh"}',0);
INSERT INTO tasks VALUES ('deleg_27f5b4c9',1,NULL,'{"goal":"count","role":"leaf","route":0,"key":"Nm8wlLGcAxMGTLv60S507J","schema":1}',0);
INSERT INTO tasks VALUES ('deleg_27f5b4c9',2,NULL,'{"goal":"write","role":"leaf","route":0,"key":"BVB5J5IkpI98vp0AGFO49M"}',0);
INSERT INTO tasks VALUES ('deleg_27f5b4c9',3,NULL,'{"goal":"fail","role":"leaf","route":0,"key":"1vHM2LQWHGyMDIznSGzZz9"}',0);
INSERT INTO tasks VALUES ('deleg_27f5b4c9',4,NULL,'{"goal":"refused","role":"leaf","id":"r","parameters":{"api_key":"[REDACTED]"}}',0);
INSERT INTO tasks VALUES ('deleg_6edbea3c',0,1,'{"goal":"acknowledged","group":"a","role":"leaf","unit":1,"route":0,"key":"0IcmtOcK-8nWJAmuc6j6DV"}',0);
INSERT INTO tasks VALUES ('deleg_6edbea3c',1,2,'{"goal":"fall back","group":"größe","role":"leaf","unit":2,"route":1,"key":"Ys76yz3OmUaVeSOsbFUbFx"}',0);
INSERT INTO tasks VALUES ('deleg_6edbea3c',2,2,'{"goal":"fail","group":"größe","role":"leaf","unit":2,"route":0,"key":"0UgwzJVFP5HtRzFGJOfUFX"}',0);
INSERT INTO tasks VALUES ('deleg_cbdb8ef4',0,2,'{"goal":"chat","role":"leaf","unit":2,"route":1,"key":"NE2MJc0jzY7mVwB_Vit75F","attempt":2}',0);
INSERT INTO tasks VALUES ('deleg_3a3b893d',0,NULL,'{"goal":"one","role":"leaf","route":0,"key":"VueLPlBoyipzwErDnxKhDz"}',0);
INSERT INTO tasks VALUES ('deleg_3a3b893d',1,NULL,'{"goal":"two","role":"leaf","route":0,"key":"dstFXd3iLunvDtfiE3wTQj"}',0);
INSERT INTO tasks VALUES ('deleg_3a3b893d',2,NULL,'{"goal":"three","role":"leaf","route":0,"key":"AgB3Hrm57xbtHWTB_yv9QY"}',0);
INSERT INTO tasks VALUES ('deleg_d1c35631',0,1,'{"goal":"slow stopped","role":"leaf","unit":1,"route":0,"key":"pVz9ota4ynarCd7OR3xdwq"}',0);
INSERT INTO tasks VALUES ('deleg_c6d4bfb7',0,1,'{"goal":"steered","role":"leaf","unit":1,"route":0,"key":"6J1VWgJF482EEl99pphqqP"}',0);
INSERT INTO tasks VALUES ('deleg_c6d4bfb7',1,1,'{"goal":"done","role":"leaf","unit":1,"route":0,"key":"do5joIDGkgQmbBjhidFdP8"}',0);
INSERT INTO tasks VALUES ('deleg_c6d4bfb7',2,1,'{"goal":"think chat_completions","role":"leaf","unit":1,"route":1,"label":"chat_completions","key":"-wgOfZXBVaqxh2Mf8LBLXp"}',0);
INSERT INTO tasks VALUES ('deleg_c6d4bfb7',3,1,'{"goal":"think codex_responses","role":"leaf","unit":1,"route":2,"label":"codex_responses","key":"O6Yg0r0bCMa5RzRgV-BmFa"}',0);
INSERT INTO tasks VALUES ('deleg_c6d4bfb7',4,1,'{"goal":"think anthropic_messages","role":"leaf","unit":1,"route":3,"label":"anthropic_messages","key":"VAybAZEN8ebqQWfxv4DG8b"}',0);
INSERT INTO tasks VALUES ('deleg_c6d4bfb7',5,1,'{"goal":"rhyme","role":"leaf","unit":1,"route":4,"key":"q2DCqJ7VU7yLQVwvX3W9er"}',0);
INSERT INTO tasks VALUES ('deleg_c6d4bfb7',6,1,'{"goal":"overflow","role":"leaf","unit":1,"route":0,"key":"739Nzh453zceulesX8ZdBr"}',0);
INSERT INTO tasks VALUES ('deleg_58c8a6f3',0,1,'{"goal":"lead","role":"orchestrator","unit":1,"route":0,"key":"ywbFu4zGR2iYG5lDErxBwJ"}',0);
INSERT INTO tasks VALUES ('deleg_58c8a6f3',1,1,'{"goal":"run","role":"leaf","unit":1,"route":0,"key":"BYOCODIsxTA6hgYdgQBKLn"}',0);
INSERT INTO tasks VALUES ('deleg_f645f006',2,1,'{"goal":"routed","role":"leaf","unit":1,"route":0,"key":"rp2KIGwsIBo-NP76R-a7h_"}',0);
INSERT INTO tasks VALUES ('deleg_f645f006',3,1,'{"goal":"count","role":"leaf","unit":1,"route":0,"key":"ehrdIk9ptFNum7LoV0aZHh","schema":1}',0);
INSERT INTO tasks VALUES ('deleg_9fd46855',0,NULL,'{"goal":"quick child","role":"leaf","route":0,"key":"8RSRTpDMxI6aZvyNKVXYsv"}',0);
INSERT INTO tasks VALUES ('deleg_9fd46855',1,NULL,'{"goal":"slow child","role":"leaf","route":0,"key":"pDPs812xFIJiel2njA5ZUP"}',0);
INSERT INTO starts VALUES ('deleg_27f5b4c9',0,1798612964291);
INSERT INTO starts VALUES ('deleg_27f5b4c9',1,1798612964307);
INSERT INTO starts VALUES ('deleg_27f5b4c9',2,1798612964308);
INSERT INTO starts VALUES ('deleg_27f5b4c9',3,1798612964308);
INSERT INTO starts VALUES ('deleg_6edbea3c',0,1798612964549);
INSERT INTO starts VALUES ('deleg_6edbea3c',2,1798612964550);
INSERT INTO starts VALUES ('deleg_6edbea3c',1,1798612964551);
INSERT INTO starts VALUES ('deleg_cbdb8ef4',0,1798612964712);
INSERT INTO starts VALUES ('deleg_3a3b893d',0,1798612965204);
INSERT INTO starts VALUES ('deleg_d1c35631',0,1798612965488);
INSERT INTO starts VALUES ('deleg_c6d4bfb7',0,1798612965555);
INSERT INTO starts VALUES ('deleg_c6d4bfb7',1,1798612965556);
INSERT INTO starts VALUES ('deleg_c6d4bfb7',2,1798612965556);
INSERT INTO starts VALUES ('deleg_c6d4bfb7',3,1798612965556);
INSERT INTO starts VALUES ('deleg_c6d4bfb7',4,1798612965556);
INSERT INTO starts VALUES ('deleg_c6d4bfb7',6,1798612965556);
INSERT INTO starts VALUES ('deleg_c6d4bfb7',5,1798612965556);
INSERT INTO starts VALUES ('deleg_58c8a6f3',0,1798612965572);
INSERT INTO starts VALUES ('deleg_58c8a6f3',1,1798612965573);
INSERT INTO starts VALUES ('deleg_9fd46855',0,1798612965618);
INSERT INTO starts VALUES ('deleg_9fd46855',1,1798612965618);
INSERT INTO steps VALUES ('deleg_27f5b4c9',0,0,1798612964471,0,'{"type":"reply","text":"did say naïve 日本語 😀 it''s \"quoted\" \\ \u0000 \n ","calls":[],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,0);
INSERT INTO steps VALUES ('deleg_27f5b4c9',1,0,1798612964481,0,'{"type":"reply","text":"three","calls":[],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,0);
INSERT INTO steps VALUES ('deleg_27f5b4c9',1,1,1798612964481,0,'{"type":"user","kind":"repair","text":"That answer does not meet the JSON Schema:\n- $: the answer holds no JSON\nSend the corrected JSON value, and nothing else."}','user',0,0,NULL,NULL,0);
INSERT INTO steps VALUES ('deleg_27f5b4c9',2,0,1798612964481,0,'{"type":"reply","text":"","calls":[{"id":"call_3_0","name":"write_file","args":"{\"path\":\"é.txt\",\"content\":\"é\"}"}],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,0);
INSERT INTO steps VALUES ('deleg_27f5b4c9',3,0,1798612964482,0,'{"type":"failure","problem":{"code":"bad_request","message":"HTTP 400. Check the model''s name and the request settings. The server said: Bad Request"},"text":"","tokens":{"input":0,"cached_input":0,"output":0},"costUsd":0,"costSource":"config","model":"main"}','failure',0,0,0.0,'bad_request',0);
INSERT INTO steps VALUES ('deleg_27f5b4c9',1,2,1798612964488,0,'{"type":"reply","text":"{\"count\": 3}","calls":[],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,0);
INSERT INTO steps VALUES ('deleg_27f5b4c9',2,1,1798612964497,0,'{"type":"tool","callId":"call_3_0","name":"write_file","text":"Created é.txt (2 bytes).","failed":false,"effect":{"wrote":"é.txt"},"version":{"path":"é.txt","digest":"SplVfkAzw1Od4utlRyAXyt","by":"write"}}','tool',0,0,NULL,NULL,0);
INSERT INTO steps VALUES ('deleg_27f5b4c9',2,2,1798612964501,0,'{"type":"reply","text":"did write","calls":[],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,0);
INSERT INTO steps VALUES ('deleg_6edbea3c',0,0,1798612964613,0,'{"type":"reply","text":"did acknowledged","calls":[],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,0);
INSERT INTO steps VALUES ('deleg_6edbea3c',2,0,1798612964613,0,'{"type":"failure","problem":{"code":"bad_request","message":"HTTP 400. Check the model''s name and the request settings. The server said: Bad Request"},"text":"","tokens":{"input":0,"cached_input":0,"output":0},"costUsd":0,"costSource":"config","model":"main"}','failure',0,0,0.0,'bad_request',0);
INSERT INTO steps VALUES ('deleg_6edbea3c',1,0,1798612964617,0,'{"type":"failure","problem":{"code":"not_found","message":"HTTP 404. Check the model''s name, and the base URL, which usually ends in /v1. The server said: Not Found"},"text":"","tokens":{"input":0,"cached_input":0,"output":0},"costUsd":null,"model":"gone"}','failure',0,0,NULL,'not_found',1);
INSERT INTO steps VALUES ('deleg_6edbea3c',1,1,1798612964618,0,'{"type":"fallback","leg":1,"problem":{"code":"not_found","message":"HTTP 404. Check the model''s name, and the base URL, which usually ends in /v1. The server said: Not Found"}}','fallback',0,0,NULL,NULL,1);
INSERT INTO steps VALUES ('deleg_6edbea3c',1,2,1798612964622,1,'{"type":"reply","text":"did fall back","calls":[],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,1);
INSERT INTO steps VALUES ('deleg_cbdb8ef4',0,0,1798612964669,0,'{"type":"reply","text":"did chat","calls":[],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,0);
INSERT INTO steps VALUES ('deleg_cbdb8ef4',0,1,1798612964698,0,'{"type":"attempt","attempt":2,"retry":false,"message":"¿Y después?"}','attempt',0,0,NULL,NULL,NULL);
INSERT INTO steps VALUES ('deleg_cbdb8ef4',0,2,1798612964713,0,'{"type":"user","kind":"continue","text":"¿Y después?"}','user',0,0,NULL,NULL,1);
INSERT INTO steps VALUES ('deleg_cbdb8ef4',0,3,1798612964716,0,'{"type":"reply","text":"turn 1: ¿Y después?","calls":[],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,1);
INSERT INTO steps VALUES ('deleg_3a3b893d',0,0,1798612965259,0,'{"type":"reply","text":"did one","calls":[],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":null,"model":"flagged"}','reply',100,10,NULL,NULL,0);
INSERT INTO steps VALUES ('deleg_d1c35631',0,0,1798612965516,0,'{"type":"failure","problem":{"code":"aborted","message":"The request was given up."},"text":"","tokens":{"input":0,"cached_input":0,"output":0},"costUsd":0,"costSource":"config","model":"main"}','failure',0,0,0.0,'aborted',0);
INSERT INTO steps VALUES ('deleg_58c8a6f3',0,0,1798612965605,0,'{"type":"reply","text":"","calls":[{"id":"call_22_0","name":"delegate_task","args":"{\"tasks\":[{\"goal\":\"quick child\"},{\"goal\":\"slow child\"}]}"}],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,0);
INSERT INTO steps VALUES ('deleg_58c8a6f3',1,0,1798612965606,0,'{"type":"reply","text":"","calls":[{"id":"call_23_0","name":"terminal","args":"{\"command\":\"echo ran >> effects.txt; sleep 600\"}"}],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,0);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',0,0,1798612965606,0,'{"type":"reply","text":"","calls":[{"id":"call_15_0","name":"read_file","args":"{\"path\":\"note.txt\"}"}],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,0);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',0,1,1798612965606,0,'{"type":"tool","callId":"call_15_0","name":"read_file","text":"Grüße aus der Notiz","failed":false,"version":{"path":"note.txt","digest":"hXB8UWnEa4ip-8AdiI2B7Z","by":"read"}}','tool',0,0,NULL,NULL,0);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',0,2,1798612965606,0,'{"type":"user","kind":"steer","text":"Plus vite."}','user',0,0,NULL,NULL,0);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',1,0,1798612965630,0,'{"type":"reply","text":"did done","calls":[],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,0);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',2,0,1798612965630,0,'{"type":"reply","text":"","calls":[{"id":"call_17_0","name":"read_file","args":"{\"path\":\"note.txt\"}"}],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"opaque":{"reasoning_content":"Réfléchissons."},"by":"chat_completions {{ORIGIN}}/v1 main","costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,1);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',2,1,1798612965630,0,'{"type":"tool","callId":"call_17_0","name":"read_file","text":"Grüße aus der Notiz","failed":false,"version":{"path":"note.txt","digest":"hXB8UWnEa4ip-8AdiI2B7Z","by":"read"}}','tool',0,0,NULL,NULL,1);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',3,0,1798612965631,0,'{"type":"reply","text":"","calls":[{"id":"call_18_0","name":"read_file","args":"{\"path\":\"note.txt\"}"}],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"opaque":{"layout":[{"state":{"id":"rs_18_0","type":"reasoning","summary":[{"type":"summary_text","text":"Réfléchissons."}],"encrypted_content":"IXLGiw+yJgGVNd4N10Tqm3kCP/rPmln5m0J+LzjaUPg="}},{"call":true}]},"by":"codex_responses {{ORIGIN}}/v1 main","costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,2);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',3,1,1798612965631,0,'{"type":"tool","callId":"call_18_0","name":"read_file","text":"Grüße aus der Notiz","failed":false,"version":{"path":"note.txt","digest":"hXB8UWnEa4ip-8AdiI2B7Z","by":"read"}}','tool',0,0,NULL,NULL,2);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',4,0,1798612965631,0,'{"type":"reply","text":"","calls":[{"id":"call_19_0","name":"read_file","args":"{\"path\":\"note.txt\"}"}],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"opaque":{"layout":[{"state":{"type":"thinking","thinking":"Réfléchissons.","signature":"bqRwYD2MfOFKB4/YPES/8DXho0Gk90GWiY4K+QfLgFs="}},{"call":true}]},"by":"anthropic_messages {{ORIGIN}}/v1 main","costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,3);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',4,1,1798612965631,0,'{"type":"tool","callId":"call_19_0","name":"read_file","text":"Grüße aus der Notiz","failed":false,"version":{"path":"note.txt","digest":"hXB8UWnEa4ip-8AdiI2B7Z","by":"read"}}','tool',0,0,NULL,NULL,3);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',6,0,1798612965631,0,'{"type":"reply","text":"","calls":[{"id":"call_20_0","name":"read_file","args":"{\"path\":\"long.txt\"}"}],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,0);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',6,1,1798612965631,0,'{"type":"tool","callId":"call_20_0","name":"read_file","text":"long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long \nlong long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long \nlong long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long \n","failed":false,"version":{"path":"long.txt","digest":"_Cx5Zctiwa5M8KGSl8Ipsm","by":"read"}}','tool',0,0,NULL,NULL,0);
INSERT INTO steps VALUES ('deleg_9fd46855',0,0,1798612965640,0,'{"type":"reply","text":"did quick child","calls":[],"finish":"stop","tokens":{"input":100,"cached_input":20,"output":10},"costUsd":0.00011,"costSource":"config","cacheSavedUsd":0.00001,"model":"main"}','reply',100,10,0.00011,NULL,0);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',6,2,1798612965644,0,'{"type":"failure","problem":{"code":"context_overflow","message":"HTTP 413. Give the task less to read, or use a model with a larger context window. The server said: Payload Too Large"},"text":"","tokens":{"input":0,"cached_input":0,"output":0},"costUsd":0,"costSource":"config","model":"main"}','failure',0,0,0.0,'context_overflow',0);
INSERT INTO steps VALUES ('deleg_c6d4bfb7',6,3,1798612965644,0,'{"type":"condense","cuts":[{"callId":"call_20_0","chars":2051}]}','condense',0,0,NULL,NULL,0);
INSERT INTO entries VALUES (1,'deleg_27f5b4c9',4,1,1,NULL,'error','reserved_parameter',0,0,0,0,NULL,1798612964288,'{"task_index":4,"id":"r","status":"error","summary":null,"error":"Task 4: a task can''t set ''api_key''. Resend it without ''api_key''. Set the route in the delegation section of config.yaml, or for a choice in each task, list options under delegation.backends.model_map and run `retinue delegation model_map`.","error_code":"reserved_parameter","api_calls":0,"duration_seconds":0,"route":{"backend":"default","refused":true}}',0,NULL,NULL,NULL,0,0.0);
INSERT INTO entries VALUES (2,'deleg_27f5b4c9',0,1,1,NULL,'completed',NULL,100,20,10,0,0.00011,1798612964473,'{"task_index":0,"id":7,"subagent_id":"sa-0-27f5b4c9","attempt":1,"role":"leaf","status":"completed","exit_reason":"completed","summary":"did say naïve 日本語 😀 it''s \"quoted\" \\ \u0000 \n ","provider":"lab","model":"main","fallback_activated":false,"tokens":{"input":100,"cached_input":20,"output":10},"api_calls":1,"cost_usd":0.00011,"cost_source":"config","cache_saved_usd":0.00001,"duration_seconds":0.181,"tool_trace":[],"metadata":{"clé":["naïve 日本語 😀 it''s \"quoted\" \\ \u0000 \n "]}}',0,'1Bl8iIdilyoGghEhhe1MTh','{"reads":[]}',NULL,0,1.0e-05);
INSERT INTO entries VALUES (3,'deleg_27f5b4c9',3,1,1,NULL,'failed','bad_request',0,0,0,0,0.0,1798612964482,'{"task_index":3,"subagent_id":"sa-3-27f5b4c9","attempt":1,"role":"leaf","status":"failed","exit_reason":"error","summary":null,"error":"HTTP 400. Check the model''s name and the request settings. The server said: Bad Request","error_code":"bad_request","provider":"lab","model":"main","fallback_activated":false,"tokens":{"input":0,"cached_input":0,"output":0},"api_calls":1,"cost_usd":0,"duration_seconds":0.174,"tool_trace":[]}',0,NULL,NULL,NULL,0,0.0);
INSERT INTO entries VALUES (4,'deleg_27f5b4c9',1,1,1,NULL,'completed',NULL,200,40,20,0,0.00022,1798612964488,'{"task_index":1,"subagent_id":"sa-1-27f5b4c9","attempt":1,"role":"leaf","status":"completed","exit_reason":"completed","summary":"{\"count\": 3}","output":{"count":3},"schema_valid":true,"schema_retries":1,"provider":"lab","model":"main","fallback_activated":false,"tokens":{"input":200,"cached_input":40,"output":20},"api_calls":2,"cost_usd":0.00022,"cost_source":"config","cache_saved_usd":0.00002,"duration_seconds":0.181,"tool_trace":[]}',0,'Nm8wlLGcAxMGTLv60S507J','{"reads":[]}',NULL,0,2.0e-05);
INSERT INTO entries VALUES (5,'deleg_27f5b4c9',2,1,1,NULL,'completed',NULL,200,40,20,0,0.00022,1798612964502,'{"task_index":2,"subagent_id":"sa-2-27f5b4c9","attempt":1,"role":"leaf","status":"completed","exit_reason":"completed","summary":"did write","provider":"lab","model":"main","fallback_activated":false,"tokens":{"input":200,"cached_input":40,"output":20},"api_calls":2,"cost_usd":0.00022,"cost_source":"config","cache_saved_usd":0.00002,"duration_seconds":0.194,"tool_trace":[{"tool":"write_file","target":"é.txt","args_bytes":32,"result_bytes":25,"status":"ok"}],"files_written":["é.txt"]}',0,NULL,NULL,NULL,0,2.0e-05);
INSERT INTO entries VALUES (6,'deleg_6edbea3c',0,1,1,1,'completed',NULL,100,20,10,0,0.00011,1798612964613,'{"task_index":0,"subagent_id":"sa-0-6edbea3c","attempt":1,"role":"leaf","status":"completed","exit_reason":"completed","summary":"did acknowledged","provider":"lab","model":"main","fallback_activated":false,"tokens":{"input":100,"cached_input":20,"output":10},"api_calls":1,"cost_usd":0.00011,"cost_source":"config","cache_saved_usd":0.00001,"duration_seconds":0.063,"tool_trace":[],"route":{"backend":"frozen","provider":"lab","model":"main","reasoning_effort":null,"service_tier":"normal"}}',0,'0IcmtOcK-8nWJAmuc6j6DV','{"reads":[]}',NULL,0,1.0e-05);
INSERT INTO entries VALUES (7,'deleg_6edbea3c',2,1,1,2,'failed','bad_request',0,0,0,0,0.0,1798612964613,'{"task_index":2,"subagent_id":"sa-2-6edbea3c","attempt":1,"role":"leaf","status":"failed","exit_reason":"error","summary":null,"error":"HTTP 400. Check the model''s name and the request settings. The server said: Bad Request","error_code":"bad_request","provider":"lab","model":"main","fallback_activated":false,"tokens":{"input":0,"cached_input":0,"output":0},"api_calls":1,"cost_usd":0,"duration_seconds":0.063,"tool_trace":[],"route":{"backend":"frozen","provider":"lab","model":"main","reasoning_effort":null,"service_tier":"normal"}}',0,NULL,NULL,NULL,0,0.0);
INSERT INTO entries VALUES (8,'deleg_6edbea3c',1,1,1,2,'completed',NULL,100,20,10,0,0.00011,1798612964622,'{"task_index":1,"subagent_id":"sa-1-6edbea3c","attempt":1,"role":"leaf","status":"completed","exit_reason":"completed","summary":"did fall back","provider":"lab","model":"main","fallback_activated":true,"tokens":{"input":100,"cached_input":20,"output":10},"api_calls":2,"cost_usd":0.00011,"cost_source":"config","cache_saved_usd":0.00001,"duration_seconds":0.072,"tool_trace":[],"by_model":[{"model":"gone","api_calls":1,"tokens":{"input":0,"cached_input":0,"output":0},"cost_usd":null},{"model":"main","api_calls":1,"tokens":{"input":100,"cached_input":20,"output":10},"cost_usd":0.00011}],"route":{"backend":"frozen","provider":"lab","model":"main","reasoning_effort":null,"service_tier":"normal","fallback_activated":true}}',0,'Ys76yz3OmUaVeSOsbFUbFx','{"reads":[]}',NULL,0,1.0e-05);
INSERT INTO entries VALUES (9,'deleg_cbdb8ef4',0,1,0,1,'completed',NULL,100,20,10,0,0.00011,1798612964669,'{"task_index":0,"subagent_id":"sa-0-cbdb8ef4","attempt":1,"role":"leaf","status":"completed","exit_reason":"completed","summary":"did chat","provider":"lab","model":"main","fallback_activated":false,"tokens":{"input":100,"cached_input":20,"output":10},"api_calls":1,"cost_usd":0.00011,"cost_source":"config","cache_saved_usd":0.00001,"duration_seconds":0.005,"tool_trace":[]}',0,'NE2MJc0jzY7mVwB_Vit75F','{"reads":[]}',NULL,0,1.0e-05);
INSERT INTO entries VALUES (10,'deleg_cbdb8ef4',0,2,1,2,'completed',NULL,200,40,20,0,0.00022,1798612964717,'{"task_index":0,"subagent_id":"sa-0-cbdb8ef4","attempt":2,"role":"leaf","status":"completed","exit_reason":"completed","summary":"turn 1: ¿Y después?","provider":"lab","model":"main","fallback_activated":false,"tokens":{"input":200,"cached_input":40,"output":20},"api_calls":2,"cost_usd":0.00022,"cost_source":"config","cache_saved_usd":0.00002,"duration_seconds":0.005,"tool_trace":[]}',0,NULL,NULL,NULL,0,2.0e-05);
INSERT INTO entries VALUES (11,'deleg_3a3b893d',1,1,1,NULL,'failed','budget',0,0,0,0,NULL,1798612965191,'{"task_index":1,"subagent_id":"sa-1-3a3b893d","attempt":1,"role":"leaf","status":"failed","exit_reason":"budget","summary":null,"error":"The call''s budget of 1 tasks is spent. Resume it with a higher --max-tasks or delegation.budget.max_tasks.","error_code":"budget","provider":"custom","model":"flagged","fallback_activated":false,"tokens":{"input":0,"cached_input":0,"output":0},"api_calls":0,"cost_usd":null,"duration_seconds":0,"tool_trace":[]}',1,NULL,NULL,NULL,0,0.0);
INSERT INTO entries VALUES (12,'deleg_3a3b893d',2,1,1,NULL,'failed','budget',0,0,0,0,NULL,1798612965191,'{"task_index":2,"subagent_id":"sa-2-3a3b893d","attempt":1,"role":"leaf","status":"failed","exit_reason":"budget","summary":null,"error":"The call''s budget of 1 tasks is spent. Resume it with a higher --max-tasks or delegation.budget.max_tasks.","error_code":"budget","provider":"custom","model":"flagged","fallback_activated":false,"tokens":{"input":0,"cached_input":0,"output":0},"api_calls":0,"cost_usd":null,"duration_seconds":0,"tool_trace":[]}',1,NULL,NULL,NULL,0,0.0);
INSERT INTO entries VALUES (13,'deleg_3a3b893d',0,1,1,NULL,'completed',NULL,100,20,10,0,NULL,1798612965260,'{"task_index":0,"subagent_id":"sa-0-3a3b893d","attempt":1,"role":"leaf","status":"completed","exit_reason":"completed","summary":"did one","provider":"custom","model":"flagged","fallback_activated":false,"tokens":{"input":100,"cached_input":20,"output":10},"api_calls":1,"cost_usd":null,"duration_seconds":0.056,"tool_trace":[]}',0,'VueLPlBoyipzwErDnxKhDz','{"reads":[]}',NULL,0,0.0);
INSERT INTO entries VALUES (14,'deleg_d1c35631',0,1,1,1,'interrupted','stopped',0,0,0,0,0.0,1798612965516,'{"task_index":0,"subagent_id":"sa-0-d1c35631","attempt":1,"role":"leaf","status":"interrupted","exit_reason":"interrupted","summary":null,"error":"The task was stopped before it finished.","error_code":"stopped","provider":"lab","model":"main","fallback_activated":false,"tokens":{"input":0,"cached_input":0,"output":0},"api_calls":1,"cost_usd":0,"duration_seconds":0.028,"tool_trace":[]}',1,NULL,NULL,NULL,0,0.0);
INSERT INTO entries VALUES (15,'deleg_c6d4bfb7',1,1,1,1,'completed',NULL,100,20,10,0,0.00011,1798612965630,'{"task_index":1,"subagent_id":"sa-1-c6d4bfb7","attempt":1,"role":"leaf","status":"completed","exit_reason":"completed","summary":"did done","provider":"lab","model":"main","fallback_activated":false,"tokens":{"input":100,"cached_input":20,"output":10},"api_calls":1,"cost_usd":0.00011,"cost_source":"config","cache_saved_usd":0.00001,"duration_seconds":0.075,"tool_trace":[],"route":{"backend":"frozen","provider":"lab","model":"main","reasoning_effort":null,"service_tier":"normal"}}',0,'do5joIDGkgQmbBjhidFdP8','{"reads":[]}',NULL,0,1.0e-05);
INSERT INTO entries VALUES (16,'deleg_9fd46855',0,1,1,NULL,'completed',NULL,100,20,10,0,0.00011,1798612965640,'{"task_index":0,"subagent_id":"sa-0-9fd46855","attempt":1,"role":"leaf","status":"completed","exit_reason":"completed","summary":"did quick child","provider":"lab","model":"main","fallback_activated":false,"tokens":{"input":100,"cached_input":20,"output":10},"api_calls":1,"cost_usd":0.00011,"cost_source":"config","cache_saved_usd":0.00001,"duration_seconds":0.021,"tool_trace":[]}',0,'8RSRTpDMxI6aZvyNKVXYsv','{"reads":[]}',NULL,0,1.0e-05);
INSERT INTO units VALUES ('deleg_6edbea3c',1,'deleg_6edbea3c-1','"a"',0);
INSERT INTO units VALUES ('deleg_6edbea3c',2,'deleg_6edbea3c-2','"größe"',0);
INSERT INTO units VALUES ('deleg_cbdb8ef4',1,'deleg_cbdb8ef4',NULL,0);
INSERT INTO units VALUES ('deleg_cbdb8ef4',2,'deleg_cbdb8ef4-2',NULL,0);
INSERT INTO units VALUES ('deleg_d1c35631',1,'deleg_d1c35631',NULL,0);
INSERT INTO units VALUES ('deleg_c6d4bfb7',1,'deleg_c6d4bfb7',NULL,6);
INSERT INTO units VALUES ('deleg_58c8a6f3',1,'deleg_58c8a6f3',NULL,2);
INSERT INTO offers VALUES (2,'delivered','deleg_6edbea3c-2');
INSERT INTO offers VALUES (3,'continued','deleg_cbdb8ef4');
INSERT INTO offers VALUES (4,'continued','deleg_cbdb8ef4-2');
INSERT INTO offers VALUES (5,'stopped','deleg_d1c35631');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('offers',5);
CREATE TRIGGER offer_unit AFTER UPDATE OF open ON units WHEN new.open = 0 BEGIN
    INSERT INTO offers (session, id) SELECT session, new.id FROM delegations WHERE id = new.delegation;
  END;
COMMIT;

import { describe, expect, test } from "vitest";
import { DelegationError, DelegationRouteError } from "../../src/index.js";
import { all, collect, statuses } from "../engine/tree.js";
import { event, goals, latch, never, node, ROOT, setup } from "../support/harness.js";

const echo = ({ goal }) => goal;
const summaries = ({ results }) => results.map(({ summary }) => summary);
const nested = (depth: number) => JSON.parse("[".repeat(depth) + "]".repeat(depth));

test.each([
  ["tasks as a JSON string", { tasks: '[{"goal": "a"}]' }],
  ["a top-level goal", { goal: "a" }],
  ["a top-level goal beside blank tasks", { goal: "a", tasks: " " }],
  ["a top-level goal beside the text null", { goal: "a", tasks: "null" }],
  ["any iterable", { tasks: new Set([{ goal: "a" }]) }],
  ["nulls at the top", { goal: "a", tasks: null, context: null, action: null, role: null, model: null }],
  [
    "nulls in a task",
    { goal: null, tasks: [{ goal: "a", context: null, output_schema: null, id: null, model: null }] },
  ],
])("delegate takes %s", async (_, input) => {
  const { sim, session } = await setup(echo);
  expect(summaries(await session.delegate(input))).toEqual(["a"]);
  expect(sim.requests[0].task).toBe("a");
});

test("a top-level context reaches every task, ahead of its own", async () => {
  const { session } = await setup(({ task }) => task);
  const result = await session.delegate({ context: "SHARED", tasks: [{ goal: "a", context: "OWN" }, { goal: "b" }] });
  expect(summaries(result)).toEqual([expect.stringMatching(/SHARED.*OWN/s), expect.stringMatching(/SHARED/)]);
});

test("id and metadata are echoed as they were given, refused or not, and never sent", async () => {
  const { sim, session } = await setup();
  const metadata = { row: "private-row" };
  const tasks = [
    { goal: "a", id: "private-id", metadata },
    { goal: "b", id: 0, metadata: false, model: "other" },
  ];
  const call = session.delegate({ tasks });
  metadata.row = "changed";
  expect((await call).results).toMatchObject([
    { status: "completed", id: "private-id", metadata: { row: "private-row" } },
    { status: "error", id: 0, metadata: false },
  ]);
  expect(sim.requests[0].raw).not.toContain("private-");
});

test("bad input names the task, the field and the fix, and starts nothing", async () => {
  const { sim, session } = await setup();
  const second = (task) => ({ tasks: [{ goal: "fine" }, task] });
  for (const [input, message] of [
    [undefined, /input must be an object/],
    [{}, /tasks is missing or empty\. Send/],
    [{ tasks: [] }, /tasks is missing or empty/],
    [{ tasks: new Set() }, /tasks is empty/],
    [{ tasks: "[{" }, /tasks is text that is not JSON.*Send a list/],
    [{ tasks: { goal: "a" } }, /tasks must be a list/],
    [{ tasks: goals(1), goal: "a" }, /goal can't be given together with tasks. Put it in a task/],
    [{ tasks: goals(1), budget: 5 }, /budget can't be given together with tasks. If it is a parameter of the backend/],
    [second("a"), /Task 1: it must be an object/],
    [second({ prompt: "a" }), /Task 1: goal is missing or blank.*It has prompt/],
    [second({ goal: "a", context: 1 }), /Task 1: context must be text/],
    [second({ goal: "a", role: "boss" }), /Task 1: role must be leaf or orchestrator/],
    [second({ goal: "a", output_schema: { type: "nope" } }), /Task 1: output_schema is not a valid JSON Schema/],
    [second({ goal: "a", metadata: 1n }), /Task 1: metadata must be plain JSON/],
    [second({ goal: "a", metadata: nested(3_000) }), /Task 1: metadata must be nested/],
  ]) {
    const error = await session.delegate(input).catch((thrown) => thrown);
    expect(error, String(message)).toBeInstanceOf(DelegationError);
    expect(error.message).toMatch(message);
  }
  expect(sim.total).toBe(0);
});

test("an id that is not text is an error, not a crash", async () => {
  const program = `
    import { createEngine } from "retinue";
    const session = (await createEngine()).session();
    for (const id of [true, {}, [], null, 1]) {
      for (const use of [() => session.stop(id), () => session.results(id).next()]) {
        await use().catch((error) => console.log(error.code));
      }
    }`;
  const { code, stdout } = await node(["--input-type=module", "-e", program], { cwd: ROOT }).done;
  expect([code, stdout]).toEqual([0, "bad_input\n".repeat(10)]);
});

describe("an async iterable", () => {
  test("has its tasks run as they arrive, and a bad one refused alone", async () => {
    const { engine, session } = await setup(echo);
    async function* tasks() {
      const ended = event(engine, "task:end");
      yield { goal: "a" };
      await ended;
      yield { id: "bad" };
      yield { goal: "c" };
    }
    expect((await session.delegate({ tasks: tasks() })).results).toMatchObject([
      { summary: "a" },
      { id: "bad", status: "error", error: expect.stringContaining("Task 1: goal is missing") },
      { summary: "c" },
    ]);
  });

  test("that throws fails the call, after the tasks before it have run", async () => {
    const { session } = await setup(echo);
    async function* tasks() {
      yield* goals(2);
      throw new Error("cursor lost");
    }
    const error = await session.delegate({ tasks: tasks() }).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "bad_input", message: expect.stringContaining("cursor lost") });
    expect(await all(session.results(error.delegationId))).toMatchObject(Array(2).fill({ status: "completed" }));
  });

  test("that is stuck is closed by a stop, even if closing it throws", async () => {
    const { sim, session } = await setup(never);
    const first = [Promise.resolve({ value: { goal: "a" } })];
    let closed = 0;
    const iterator = {
      next: () => first.shift() ?? never(),
      return() {
        throw new Error(`close ${++closed} failed`);
      },
    };
    const call = session.delegate({ tasks: { [Symbol.asyncIterator]: () => iterator } });
    await sim.until(() => sim.open === 1);
    await session.stop();
    expect([statuses(await call), closed]).toEqual([["interrupted"], 1]);
  }, 10_000);

  test("that is stopped after only refusals keeps their entries", async () => {
    const { session } = await setup();
    const read = latch();
    async function* tasks() {
      yield { id: "bad" };
      read.open();
      await never();
    }
    const call = session.delegate({ tasks: tasks() });
    await read.opened;
    await session.stop();
    expect((await call).results).toMatchObject([{ id: "bad", status: "error" }]);
  });

  test("of endless refusals leaves the event loop free to stop it", async () => {
    const { session } = await setup();
    let read = 0;
    async function* tasks() {
      for (;;) yield { goal: `task ${read++}`, model: "other" };
    }
    const call = session.delegate({ tasks: tasks() }).catch(() => {});
    await new Promise(setImmediate);
    expect(read).toBeLessThan(10_000);
    await Promise.all([session.stop(), call]);
  });
});

describe("a backend", () => {
  const withBackend = (routeTask) =>
    setup(echo, { delegation: { backend: "picky" }, delegationProviders: [{ name: "picky", routeTask }] });
  const picky = ({ goal }) => {
    if (goal.startsWith("no")) throw new DelegationRouteError("Ask for less.");
    return { model: "chosen" };
  };

  test.each([
    ["at once", picky],
    ["later", async (task) => picky(task)],
  ])("that refuses %s refuses that task alone", async (_, routeTask) => {
    const { sim, session } = await withBackend(routeTask);
    const { results, counts } = await session.delegate({ tasks: [...goals(1_500, "no"), { goal: "yes" }] });
    expect(counts).toMatchObject({ error: 1_500, completed: 1 });
    expect(results[7]).toEqual({
      task_index: 7,
      status: "error",
      summary: null,
      error: "Task 7: Ask for less.",
      error_code: "route_refused",
      api_calls: 0,
      duration_seconds: 0,
      route: { backend: "picky", refused: true },
    });
    expect(sim.requests.map(({ model }) => model)).toEqual(["chosen"]);
  });

  test("that refuses every task fails the call with each cause once, and no event", async () => {
    const { engine, session } = await withBackend(picky);
    const starts = collect(engine, "delegation:start");
    await expect(session.delegate({ tasks: goals(2_000, "no") })).rejects.toMatchObject({
      code: "all_refused",
      message: "Task 0: Ask for less.",
    });
    expect(starts).toEqual([]);
  });

  test("that never answers for some tasks holds up neither the others nor a stop", async () => {
    const { engine, session } = await withBackend(({ index }) => (index === 1 ? {} : never()));
    const call = session.delegate({ tasks: goals(400) });
    await event(engine, "task:end");
    await session.stop();
    expect((await call).counts).toMatchObject({ completed: 1, interrupted: 399 });
  });
});

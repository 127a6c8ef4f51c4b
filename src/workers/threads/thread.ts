import { type Agent, createAgent } from "../../agent/agent.js";
import type { ChildHost } from "../../agent/child-run.js";
import { runChild } from "../../agent/loop.js";
import { Watchdog } from "../../agent/watchdog.js";
import type { ChildCommand, ChildJob, ChildReport, ChildSetup, HostAnswer } from "../../protocol/child.js";
import { systemClock } from "../../protocol/clock.js";
import { messageOf } from "../../protocol/errors.js";
import type { Decision } from "../../protocol/permit.js";
import { Secrets } from "../../protocol/secrets.js";
import { factsOf } from "../../protocol/transcript.js";
import { type ChannelTask, Outbox, type ToThread } from "./messages.js";
import { type FromThread, packReports } from "./reports.js";

interface Running {
  watchdog: Watchdog;
  steers: string[];
  answers?: Map<number, (answer: HostAnswer) => void>;
  onCommitted?: () => void;
  onEntered?: () => void;
  onDecision?: (decision: Decision) => void;
}

/** The piscina task: runs every child that it is sent, side by side, until it is told to close. */
export default function serveChannel({ port }: ChannelTask): Promise<void> {
  const secrets = new Secrets();
  const setups = new Map<number, { value: ChildSetup; agent?: Agent }>();
  const running = new Map<string, Running>();
  const outbox = new Outbox<FromThread>((batch) => port.postMessage(packReports(batch)), running);
  let requests = 0;

  async function run(id: string, shared: { value: ChildSetup; agent?: Agent }, job: ChildJob): Promise<void> {
    const report = (message: ChildReport): void => outbox.send([id, message]);
    const child: Running = {
      watchdog: new Watchdog(systemClock, shared.value.settings.idleTimeoutMs),
      steers: job.steers,
    };
    const host: ChildHost = {
      id,
      record: (step, news) => report({ type: "step", json: secrets.stringify(step), facts: factsOf(step), news }),
      committed: () =>
        new Promise((resolve) => {
          child.onCommitted = resolve;
          report({ type: "await_commit" });
        }),
      ask: (ask) =>
        new Promise((resolve) => {
          child.onDecision = resolve;
          report({ type: "ask", ask });
        }),
      request: (request) =>
        new Promise((resolve) => {
          child.answers ??= new Map();
          child.answers.set(++requests, resolve);
          report({ type: "host_request", number: requests, request });
        }),
      enter: (toolLimit) =>
        new Promise((resolve) => {
          child.onEntered = resolve;
          report({ type: "enter", toolLimit });
        }),
      leave: () => report({ type: "leave" }),
      takeSteers: () => child.steers.splice(0),
      firstToken: () => report({ type: "first_token" }),
      hide: (value) => outbox.send([id, { type: "secret", value }]),
      receipt: (receipt) => report({ type: "receipt", receipt }),
    };
    running.set(id, child);
    try {
      shared.agent ??= createAgent(shared.value, secrets, systemClock);
      report(await runChild(shared.agent, job, host, child.watchdog));
    } catch (error) {
      report({ type: "lost", cause: secrets.redact(messageOf(error)), final: true });
    } finally {
      child.watchdog.release();
      running.delete(id);
    }
  }

  return new Promise((resolve) => {
    function handle(message: ToThread): void {
      switch (message.type) {
        case "secrets":
          for (const value of message.values) secrets.add(value);
          break;
        case "setup":
          setups.set(message.setup, { value: message.value });
          break;
        case "drop":
          setups.delete(message.setup);
          break;
        case "start": {
          const shared = setups.get(message.setup);
          if (!shared) throw new Error(`Setup ${message.setup} was never sent.`);
          void run(message.id, shared, message.job);
          break;
        }
        case "tell": {
          const child = running.get(message.id);
          if (child) applyCommand(child, message.command);
          break;
        }
        case "ping":
          port.postMessage([]);
          break;
        case "close":
          port.close();
          break;
        default:
          message satisfies never;
      }
    }
    port.on("message", (batch: ToThread[]) => batch.forEach(handle));
    port.on("close", () => {
      for (const { watchdog } of running.values())
        watchdog.stop({ code: "stopped", message: "The channel was closed." });
      resolve();
    });
    // Tells the host that this thread has started.
    port.postMessage([]);
  });
}

function applyCommand(child: Running, command: ChildCommand): void {
  switch (command.type) {
    case "stop":
      child.watchdog.stop(command.problem);
      break;
    case "steer":
      child.steers.push(command.text);
      break;
    case "decision":
      child.onDecision?.(command.decision);
      break;
    case "entered":
      child.onEntered?.();
      break;
    case "committed":
      child.onCommitted?.();
      break;
    case "host_answer":
      child.answers?.get(command.number)?.(command.answer);
      child.answers?.delete(command.number);
      break;
    default:
      command satisfies never;
  }
}

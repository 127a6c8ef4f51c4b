import type { Run } from "../../../protocol/feed.js";
import type { FleetView, Snapshot, Transcript, Update } from "../shapes.js";
import { token } from "./token.js";

const TIMEOUT_MS = 30_000;

/** Where the page's data comes from: the server, or a report's own file. */
export interface Source {
  runs(): Promise<Run[]>;
  changes(id: string, cursor: string): Promise<Update>;
  /** Without `from`, it begins with the task. */
  transcript(id: string, from?: number): Promise<Transcript>;
  /** Null when children run on no fleet. Absent in a report. */
  fleet?(): Promise<FleetView | null>;
  /** Absent when nothing can be stopped. */
  stop?(id: string): Promise<{ stopped: boolean }>;
}

export class Refused extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function serverSource(): Source {
  async function ask<Answer>(path: string, method = "GET"): Promise<Answer> {
    const headers = { authorization: `Bearer ${token().replace(/[^!-~]/g, "")}` };
    const response = await fetch(`/api/${path}`, { method, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const body = await response.json();
    if (!response.ok) throw new Refused(response.status, body.error);
    return body;
  }
  return {
    runs: () => ask("delegations"),
    changes: (id, cursor) => ask(`delegations/${id}?cursor=${cursor}`),
    transcript: (id, from) => ask(`children/${id}${from === undefined ? "" : `?from=${from}`}`),
    fleet: () => ask("workers"),
    stop: (id) => ask(`stop/${id}`, "POST"),
  };
}

export function fileSource({ changes, transcripts }: Snapshot): Source {
  const absent = (id: string): Transcript => ({
    facts: [],
    error: null,
    blocks: [
      {
        kind: "note",
        title: "Left out, to keep this file small",
        text: `On the machine that ran it, this gives it: retinue log ${id}`,
        at: null,
      },
    ],
    next: 0,
    more: false,
  });
  return {
    runs: async () => [changes.run],
    changes: async () => changes,
    transcript: async (id, from) => {
      const transcript = transcripts[id] ?? absent(id);
      return from === undefined ? transcript : { ...transcript, blocks: [] };
    },
  };
}

export function explain(error: unknown): string {
  if (error instanceof Refused) return error.message;
  return "The server does not answer, so this page may be out of date. Start retinue serve again, and the page will reconnect.";
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { findHome } from "../../config/home.js";
import type { DelegationStanding } from "../../protocol/entry.js";
import { parseId } from "../../protocol/ids.js";
import type { Answers } from "../../store/answers.js";
import { HELD, heldWarning, isHeld } from "../../store/failures.js";
import type { Order } from "../../store/owners.js";
import type { PruneListener, PruneTerms } from "../../store/pruning.js";
import { Reserve } from "../../store/reserve.js";
import { Store } from "../../store/store.js";
import { standingOf } from "../views.js";
import { Feed, unknown } from "./feed.js";
import { StoredRun } from "./stored-run.js";

type Warn = (message: string) => void;

/**
 * Opens a home's runs without config, plugins or threads, on a full or read-only disk too. `work` gets null when nothing
 * has ever run there. `warn` is told when it waits for another process.
 */
export function withRuns<Result>(
  home: string | undefined,
  warn: Warn,
  work: (runs: Runs | null) => Result | Promise<Result>,
): Promise<Result> {
  return withStore(storeOf(home), warn, (store) => work(store && new Runs(store, () => false)));
}

/** As `withRuns`, for the answers that a run could reuse. */
export function withAnswers<Result>(
  home: string | undefined,
  warn: Warn,
  work: (answers: Answers | null) => Promise<Result>,
): Promise<Result> {
  return withStore(storeOf(home), warn, (store) => work(store?.answers ?? null));
}

/** Migrates a home's store if it needs that. An engine gives up on a store that another process keeps it from opening: this waits. */
export async function readyStore(home: string | undefined, warn: Warn): Promise<void> {
  const path = storeOf(home);
  if (existsSync(path)) (await open(path, warn, { orRead: false })).close();
}

/** Removes a home's old delegations, and resolves with the bytes that were freed. */
export function pruneRuns(home: string | undefined, terms: PruneTerms, listener: PruneListener): Promise<number> {
  const path = storeOf(home);
  const prune = () => withStore(path, listener.warn, (store) => store?.prune(terms, listener) ?? 0);
  return terms.dryRun ? prune() : new Reserve(path).lend(prune);
}

export function storeOf(home: string | undefined): string {
  return join(findHome(home), "retinue.db");
}

async function withStore<Result>(
  path: string,
  warn: Warn,
  work: (store: Store | null) => Result | Promise<Result>,
): Promise<Result> {
  const store = existsSync(path) ? await open(path, warn, { orRead: true }) : null;
  try {
    return await work(store);
  } finally {
    store?.close();
  }
}

/** A process that migrates the store, or folds in its log on closing it, keeps others from opening it. */
async function open(path: string, warn: Warn, options: { orRead: boolean }): Promise<Store> {
  const since = Date.now();
  for (let warned = false; ; warned = true) {
    try {
      return new Store(path, options);
    } catch (error) {
      if (!isHeld(error)) throw error;
      if (!warned) warn(heldWarning(path, since));
      await setTimeout(HELD.retryMs);
    }
  }
}

/** The stored work of every session in a home, whichever process runs it. */
export class Runs {
  readonly #store: Store;
  readonly #obey: (order: Order) => boolean;

  /** `obey` carries out an order for work that this store's own engine runs. */
  constructor(store: Store, obey: (order: Order) => boolean) {
    this.#store = store;
    this.#obey = obey;
  }

  /** Top-level delegations, newest first: one session's, or with null everybody's. */
  list(session: string | null, limit: number): (DelegationStanding & { session: string })[] {
    return this.#store.roots(session, limit).flatMap((id) => {
      const record = this.#store.delegation(id);
      return record ? [{ ...standingOf(this.#store, id, Date.now()), session: record.session }] : [];
    });
  }

  newestId(): string | undefined {
    return this.#store.roots(null, 1)[0];
  }

  /** The newest top-level delegations whose ids hold this text. */
  idsLike(text: string, limit: number): string[] {
    return this.#store.rootsLike(text.toWellFormed(), limit);
  }

  /** A delegation, a unit or a child. */
  find(id: string): StoredRun | undefined {
    const record = this.#store.delegation(parseId(id).delegation);
    return record && this.#store.has(id) ? new StoredRun(this.#store, id, record, this.#obey) : undefined;
  }

  /** As `find`, for one that must be there. */
  get(id: string): StoredRun {
    const run = this.find(id);
    if (!run) throw unknown(id);
    return run;
  }

  /** The delegations of a session's oldest unacknowledged units. */
  unacknowledged(session: string): Set<string> {
    return new Set(this.#store.units.offersAfter(session, 0).map(({ id }) => parseId(id).delegation));
  }

  /** The delegations whose children had worktrees: those of one tree, or with null all. */
  withWorktrees(root: string | null): ReturnType<Store["withWorktrees"]> {
    return this.#store.withWorktrees(root);
  }

  feed(): Feed {
    return new Feed(this.#store);
  }
}

import { isIP } from "node:net";
import { type ChainableCommander, Redis } from "ioredis";
import type { ClusterConfig } from "../../config/cluster.js";
import { codeOf, messageOf, RetinueError } from "../../protocol/errors.js";

const CONNECT_MS = 5_000;
const RECONNECT = { stepMs: 100, mostMs: 1_000 };
/** Above the longest blocking read, so only a dead connection is silent for this long. */
const MIN_SILENCE_MS = 3_000;

const GENERAL_FIX = "Check the server and cluster.redis_url, or remove that setting to run children on this machine.";
/** By the URL's scheme, followed by the cause. The first that matches is given. */
const FIXES: [RegExp, string][] = [
  [/NOPERM|can't run this command/, "Give its user the ACL rules `~retinue:* +@all -@dangerous +info`."],
  [/WRONGPASS|NOAUTH/, "Put the right user and password in cluster.redis_url, percent-encoded."],
  [/DB index|SELECT is not allowed/, "End cluster.redis_url with a database that the server has, such as /0."],
  [/maxmemory-policy/, "Set it to noeviction."],
  [/OOM command/, "Free some of its memory, or raise its maxmemory."],
  [/ALTNAME/, "Use the host name of its certificate in cluster.redis_url."],
  [/SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/, "Name the file of its certificate authority in NODE_EXTRA_CA_CERTS."],
  [/CERTIFICATE_REQUIRED/, "Client certificates are not supported, so set its tls-auth-clients to no."],
  [/^redis:(ECONNRESET|EPIPE)/, `If it needs TLS, use rediss://. ${GENERAL_FIX}`],
];

export const QUEUE = "children";

/** The start of every key of one fleet. */
export function prefixOf({ name }: ClusterConfig): string {
  return `retinue:${name}`;
}

/** How often a process says that it is there, and looks at the others. */
export function beatMs({ lockMs }: ClusterConfig): number {
  return Math.min(lockMs / 10, 1_000);
}

/** A client that reconnects for ever, and holds its commands meanwhile. `faulted` hears of each failed try. */
export function openRedis({ url, lockMs }: ClusterConfig, faulted: (error: Error) => void): Redis {
  const { href, protocol, hostname } = new URL(url);
  const isAddress = hostname.startsWith("[") || isIP(hostname) !== 0;
  const options = {
    // Left to itself, ioredis sends no server name, and takes REDISS:// for plain text.
    ...(protocol === "rediss:" && { tls: isAddress ? {} : { servername: hostname } }),
    protocol: 2,
    maxRetriesPerRequest: null,
    retryStrategy: (tries: number) => Math.min(tries * RECONNECT.stepMs, RECONNECT.mostMs),
    // After a failover, the old primary stays up as a replica.
    reconnectOnError: ({ message }: Error) => message.startsWith("READONLY"),
    socketTimeout: Math.max(lockMs, MIN_SILENCE_MS),
    disconnectTimeout: 0,
  } as const;
  return new Redis(href, options).on("error", faulted);
}

/** Runs a new client's first commands. Rejects when the server is unfit, turns it away, or has not answered in time. */
export function reach<Result>(redis: Redis, config: ClusterConfig, first: () => Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    let latest: unknown;
    const faulted = (error: Error): void => {
      latest = error;
      if (error.name === "ReplyError") reject(unreachable(config, error));
    };
    // The connection keeps the process alive for as long as it is tried.
    setTimeout(() => reject(unreachable(config, latest)), CONNECT_MS).unref();
    redis.on("error", faulted).once("ready", () => {
      checkMode(redis)
        .then(first)
        .then(resolve, (error: unknown) => reject(unreachable(config, error)));
    });
  });
}

async function checkMode(redis: Redis): Promise<void> {
  const [, mode] = /^(?:redis|server)_mode:(cluster|sentinel)/m.exec(await redis.info("server")) ?? [];
  if (mode) throw new Error(`it runs in ${mode} mode, and a fleet needs a standalone server`);
}

/**
 * Rejects when jobs could not pass through this server. Resolves to a warning if it may evict keys that expire. Those
 * are heartbeats, locks and inboxes, whose loss is noticed. The loss of the queue's own lists is not.
 */
export async function checkFitness(redis: Redis, config: ClusterConfig, id: string): Promise<string | undefined> {
  const key = `${prefixOf(config)}:probe:${id}`;
  // One command of each kind that a user may be denied, and that a heartbeat does not use.
  const probe = redis.pipeline().xread("STREAMS", key, 0).llen(key).hlen(key).eval("return 1", 1, key);
  const [memory] = await Promise.all([
    redis.info("memory"),
    repliesOf(probe.zadd(key, 0, id).bzpopmin(key, 1).del(key)),
  ]);
  const [, policy] = /^maxmemory_policy:((?:allkeys|volatile)\S*)/m.exec(memory) ?? [];
  if (!policy || /^maxmemory:0\b/m.test(memory)) return undefined;
  if (policy.startsWith("allkeys")) throw new Error(`its maxmemory-policy is ${policy}, which can drop the queue`);
  return `Redis has the maxmemory-policy ${policy}. When its memory is full, children are started again and can fail. Set it to noeviction.`;
}

export function unreachable({ url }: ClusterConfig, error: unknown): RetinueError {
  const { protocol, host } = new URL(url);
  const said = error === undefined ? "no answer" : codeOf(error) || messageOf(error);
  // Redis repeats the arguments of a command that it does not know, and those of AUTH are secret.
  const cause = said.replace(/, with args beginning with.*/s, "");
  const fix = FIXES.find(([pattern]) => pattern.test(`${protocol}${cause}`))?.[1] ?? GENERAL_FIX;
  return new RetinueError("cluster_unreachable", `Redis at ${protocol}//${host} can't be used (${cause}). ${fix}`);
}

/** The replies of a transaction or pipeline. Throws the first error among them. */
export async function repliesOf(commands: ChainableCommander): Promise<unknown[]> {
  return ((await commands.exec()) ?? []).map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
}

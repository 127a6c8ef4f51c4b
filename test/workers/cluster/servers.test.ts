import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { cli, event, folder, goals, latch, parseLines, server } from "../../support/harness.js";
import { freePort } from "./redis-server.mjs";
import { client, fleet, redisServer, workerIn } from "./support.js";

/** Ends TLS in front of a server, as hosted ones do. `names` are those that clients asked for. */
async function tlsFront(port: number) {
  const dir = folder();
  const [key, cert] = [join(dir, "key.pem"), join(dir, "cert.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:localhost,IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  const names = new Set();
  const front = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (near) => {
    names.add(near.servername);
    const far = connect(port, "127.0.0.1");
    for (const each of [near, far]) each.on("error", () => {});
    near.pipe(far).pipe(near);
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void front.close());
  return { port: front.address().port, names, env: { NODE_EXTRA_CA_CERTS: cert } };
}

async function configOf(redis_url: string) {
  return { model: { default: "sim", base_url: (await server(() => "ok")).url }, cluster: { redis_url } };
}

function runTask(config, env = {}) {
  const home = folder({ "config.yaml": JSON.stringify(config), "tasks.jsonl": '{"goal": "a"}' });
  return cli(["run", join(home, "tasks.jsonl"), "--home", home], { env });
}

async function completes(url: string, env = {}) {
  const config = await configOf(url);
  await workerIn(config, { env });
  const { stdout, stderr } = await runTask(config, env);
  expect(parseLines(stdout), stderr).toMatchObject([{ status: "completed", summary: "ok" }]);
}

test.each([
  ["rediss://localhost", "localhost"],
  ["REDISS://localhost", "localhost"],
  ["rediss://127.0.0.1", false],
])("%s is TLS, and gives the server the name %s", async (start, name) => {
  const { port, names, env } = await tlsFront((await redisServer()).port);
  await completes(`${start}:${port}`, env);
  expect([...names]).toEqual([name]);
});

test("a certificate that is not trusted is refused, with the cause", async () => {
  const { port } = await tlsFront((await redisServer()).port);
  const { stderr } = await runTask(await configOf(`rediss://localhost:${port}`));
  expect(stderr).toMatch(/can't be used \(DEPTH_ZERO_SELF_SIGNED_CERT\)/);
});

const PASSWORD = "p@ss/w:rd#?%41 é$&";

async function withUser(rules: string, flags = []) {
  const redis = await redisServer(flags);
  const admin = client(redis.url);
  await admin.acl("SETUSER", "fleet", "on", `>${PASSWORD}`, ...rules.split(" "));
  await admin.acl("SETUSER", "default", "off");
  return { admin, url: `redis://fleet:${encodeURIComponent(PASSWORD)}@127.0.0.1:${redis.port}/3` };
}

async function refuses(url: string, message: RegExp, env = {}) {
  const config = await configOf(url);
  const home = folder({ "config.yaml": JSON.stringify(config) });
  for (const { code, stderr } of await Promise.all([cli(["worker", "--home", home], { env }), runTask(config, env)])) {
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/p(@|%40)ss/);
    expect(code).toBe(2);
  }
}

test("a user with the documented rules is enough, and stays in its database", async () => {
  const { admin, url } = await withUser("~retinue:* +@all -@dangerous +info");
  await completes(url);
  expect((await admin.info("keyspace")).match(/^db\d+/gm)).toEqual(["db3"]);
});

test("a server with its own TLS, a private authority and a narrow user works, and says what a client lacks", async () => {
  const dir = folder();
  const make = (name: string, rest: string) => {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} ${rest}`;
    const files = ["-keyout", `${name}.key`, "-out", `${name}.pem`];
    execFileSync("openssl", [...request.trim().split(" "), ...files], { cwd: dir, stdio: "ignore" });
  };
  make("ca", "");
  make("redis", "-CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:localhost");
  const port = await freePort();
  const files = ["--tls-cert-file", join(dir, "redis.pem"), "--tls-key-file", join(dir, "redis.key")];
  const flags = ["--tls-port", port, "--tls-auth-clients", "no", ...files];
  const { url } = await withUser("~retinue:default:* +@all -@dangerous -@admin -@pubsub -client +info", flags);
  const at = (scheme: string, host: string) => url.replace("redis", scheme).replace(/[^@]+$/, `${host}:${port}/3`);
  const env = { NODE_EXTRA_CA_CERTS: join(dir, "ca.pem") };
  await completes(at("rediss", "localhost"), env);
  await Promise.all([
    refuses(at("rediss", "localhost"), /UNABLE_TO_VERIFY.*NODE_EXTRA_CA_CERTS/),
    refuses(at("rediss", "127.0.0.1"), /ALTNAME.*host name of its certificate/, env),
    refuses(at("redis", "localhost"), /If it needs TLS, use rediss:/),
  ]);
});

test.each(["-info", "-@scripting", "-@blocking", "-@stream", "resetkeys ~other:*"])(
  "a user with %s is refused at the start, with the rules that it needs",
  async (rule) => {
    const { url } = await withUser(`~retinue:* +@all -@dangerous +info ${rule}`);
    await refuses(url, /can't be used \(NOPERM.*~retinue:\* \+@all -@dangerous \+info/);
  },
);

test("a server that knows no AUTH does not get the password shown", async () => {
  const { port } = await redisServer(["--rename-command", "AUTH", ""]);
  await refuses(`redis://:p%40ss@127.0.0.1:${port}`, /can't be used \(ERR unknown command .auth.\)/);
});

const evicting = (policy: string) => ["--maxmemory", "8mb", "--maxmemory-policy", policy];

test("a server that may evict any key is refused, unless its memory has no limit", async () => {
  const { url } = await redisServer(evicting("allkeys-lru"));
  await refuses(url, /maxmemory-policy is allkeys-lru.*Set it to noeviction/);
  await client(url).config("SET", "maxmemory", 0);
  await completes(url);
});

test("a server that evicts keys which expire is warned of, and its children outlast an eviction", async () => {
  const [asked, evicted] = [latch(), latch()];
  const script = () => asked.open() ?? evicted.opened.then(() => "ok");
  const { redis, engine, session, workers } = await fleet(script, { redisFlags: evicting("volatile-lru") });
  const warned = event(engine, "warning", ({ code }) => code === "cluster_eviction");
  const call = session.delegate({ tasks: goals(20) });
  await Promise.all([warned, asked.opened]);
  const admin = client(redis.url);
  // This can't be evicted, so every key that can is.
  await admin.setrange("ballast", 16_000_000, "x");
  await admin.del("ballast");
  evicted.open();
  expect((await call).counts.completed).toBe(20);
  expect(await admin.info("stats")).toMatch(/evicted_keys:[1-9]/);
  expect(workers[0].output.stderr.match(/noeviction/g)).toHaveLength(1);
});

test("a database that the server lacks is refused, and no other is used", async () => {
  const redis = await redisServer();
  const config = await configOf(`${redis.url}/99`);
  expect((await runTask(config)).stderr).toMatch(/DB index is out of range/);
  await expect(workerIn(config)).rejects.toThrow(/DB index is out of range/);
  expect(await client(redis.url).keys("*")).toEqual([]);
});

test("a server in cluster mode is refused by a worker, a call and `status`", async () => {
  const redis = await redisServer(["--cluster-enabled", "yes"]);
  await client(redis.url).cluster("ADDSLOTS", ...Array(16_384).keys());
  const config = await configOf(redis.url);
  const home = folder({ "config.yaml": JSON.stringify(config) });
  const runs = await Promise.all([cli(["worker", "--home", home]), runTask(config), cli(["status", "--home", home])]);
  const refusal = { code: 2, stderr: expect.stringContaining("can't be used (it runs in cluster mode") };
  expect(runs).toMatchObject([refusal, refusal, refusal]);
});

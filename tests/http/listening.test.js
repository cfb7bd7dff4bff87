// --listen on a unix socket and on IPv6.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import http from "node:http";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { SMALL_GRID } from "./support/assets.js";
import { fileOf, folder } from "./support/secrets.js";
import { runProgram, startServer, withServer } from "./support/server.js";

const on = (path) => ({ listen: ["--listen", `unix:${path}`] });
const serveOn = (path) => runProgram(["serve", ...on(path).listen]);

async function statusOf(options, body) {
  const [reply] = await once(http.request({ ...options, agent: false }).end(body), "response");
  return reply.resume().statusCode;
}

const healthOf = (socketPath) => statusOf({ socketPath, path: "/healthz" });
const uploadTo = (place) => statusOf({ ...place, method: "POST", path: "/v1/assets" }, SMALL_GRID);

test("a unix socket counts as the server's own machine, and its file goes at the end", async () => {
  const socketPath = join(folder, "served");
  const body = async (server) => {
    assert.equal(server.url, `unix:${socketPath}`);
    assert.equal(await uploadTo({ socketPath }), 201);
  };
  await withServer(["--open-uploads"], body, on(socketPath));
  assert.ok(!existsSync(socketPath));
});

test("a killed server's socket is taken over, and a live one's is not", async () => {
  const path = join(folder, "contested");
  await (await startServer([], on(path))).kill();
  assert.ok(existsSync(path));
  const body = async () => {
    const { status, stderr } = serveOn(path);
    assert.equal(status, 1);
    assert.ok(stderr.includes(`cannot listen on unix:${path}`), stderr);
    assert.equal(await healthOf(path), 200);
  };
  await withServer([], body, on(path));
});

test("a file in the socket's place is left as it is", () => {
  const path = fileOf("mine");
  assert.equal(serveOn(path).status, 1);
  assert.equal(readFileSync(path, "utf8"), "mine");
});

test("a socket's path is neither empty nor cut short", () => {
  for (const path of ["", `${folder}/`.padEnd(108, "x")]) {
    const { status, stderr } = serveOn(path);
    assert.equal(status, 2);
    assert.ok(stderr.includes(`1 to 107 bytes, got ${path.length}`), stderr);
  }
});

const addresses = Object.values(networkInterfaces()).flat();
const skip = !addresses.some(({ address }) => address === "::1") && "for want of IPv6";

test("IPv6's loopback counts as the server's own machine", { skip }, () => {
  const body = async (server) => {
    assert.match(server.url, /^http:\/\/\[::1\]:[1-9]\d*$/);
    assert.equal(await uploadTo({ host: "::1", port: server.port }), 201);
  };
  return withServer(["--open-uploads"], body, { listen: ["--listen", "[::1]:0"] });
});

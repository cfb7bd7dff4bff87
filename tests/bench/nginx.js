// The peer: one nginx worker serving one file, tuned as for production.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import net from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { accepts } from "../http/support/raw.js";
import { scratch } from "./measure.js";

const configuration = (port) => `
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events { worker_connections 1024; }
http {
  access_log off;
  sendfile on;
  tcp_nopush on;
  open_file_cache max=16;
  keepalive_requests 1000000000;
  default_type model/gltf-binary;
  client_body_temp_path temp;
  fastcgi_temp_path temp;
  proxy_temp_path temp;
  scgi_temp_path temp;
  uwsgi_temp_path temp;
  server { listen 127.0.0.1:${port}; root .; }
}
`;

async function freePort() {
  const listener = net.createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/**
 * Calls `body` while nginx serves these bytes at `url`.
 * @template T
 * @param {Buffer} bytes
 * @param {(nginx: {url: string, pid: number}) => Promise<T>} body
 * @returns {Promise<T>}
 */
export async function withNginx(bytes, body) {
  const port = await freePort();
  // Flushed now, or the kernel would write it out in the middle of a measurement.
  writeFileSync(path.join(scratch, "mesh"), bytes, { flush: true });
  writeFileSync(path.join(scratch, "nginx.conf"), configuration(port));
  const child = spawn("nginx", ["-p", scratch, "-c", "nginx.conf"], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
    stdio: "inherit",
  });
  await once(child, "spawn");
  const closed = once(child, "close");
  try {
    while (!(await accepts("127.0.0.1", port))) {
      assert.equal(child.exitCode ?? child.signalCode, null, "nginx did not start");
      await sleep(10);
    }
    return await body({ url: `http://127.0.0.1:${port}/mesh`, pid: child.pid });
  } finally {
    child.kill();
    await closed;
  }
}

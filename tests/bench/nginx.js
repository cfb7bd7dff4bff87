// The peer: one nginx worker serving one file, tuned as for production.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { runNginx } from "../http/support/nginx.js";
import { scratch } from "./measure.js";

const configuration = (port) => `
  sendfile on;
  tcp_nopush on;
  open_file_cache max=16;
  keepalive_requests 1000000000;
  default_type model/gltf-binary;
  server { listen 127.0.0.1:${port}; root .; }
`;

/**
 * Calls `body` while nginx serves these bytes at `url`.
 * @template T
 * @param {Buffer} bytes
 * @param {(nginx: {url: string, pid: number}) => Promise<T>} body
 * @returns {Promise<T>}
 */
export function withNginx(bytes, body) {
  // Flushed now, or the kernel would write it out in the middle of a measurement.
  writeFileSync(path.join(scratch, "mesh"), bytes, { flush: true });
  return runNginx(scratch, configuration, ({ url, pid }) => body({ url: `${url}/mesh`, pid }));
}

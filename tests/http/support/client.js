// An HTTP client that, unlike fetch, sends targets and headers exactly as they are written.
import assert from "node:assert/strict";
import http from "node:http";
import { RawConnection } from "./raw.js";

/** @typedef {{status: number, headers: Record<string, string>, body: Buffer}} Reply */

export class Client {
  #agent = new http.Agent({ keepAlive: true });
  #connections = [];

  /** @param {string} url */
  constructor(url) {
    this.url = url;
    this.host = new URL(url).hostname;
    this.port = Number(new URL(url).port);
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {Record<string, string>} [headers]
   * @param {string | Buffer} [body]
   * @returns {Promise<Reply>}
   */
  async request(method, path, headers = {}, body = undefined) {
    const { host, port } = this;
    const reply = await new Promise((resolve, reject) => {
      const options = { host, port, method, path, headers, agent: this.#agent };
      http.request(options, resolve).on("error", reject).end(body);
    });
    const chunks = [];
    for await (const chunk of reply) chunks.push(chunk);
    return { status: reply.statusCode, headers: reply.headers, body: Buffer.concat(chunks) };
  }

  get(path, headers) {
    return this.request("GET", path, headers);
  }

  /** Posts to /v1/mesh: text and bytes as they are, anything else as JSON. */
  post(body, headers) {
    const literal = typeof body === "string" || Buffer.isBuffer(body);
    return this.request("POST", "/v1/mesh", headers, literal ? body : JSON.stringify(body));
  }

  /**
   * A mesh that must succeed.
   * @param {string | object} request what follows /v1/mesh/ in a URL, or an object to post
   * @returns {Promise<Reply>}
   */
  async mesh(request) {
    const reply = await (typeof request === "string"
      ? this.get(`/v1/mesh/${request}`)
      : this.post(request));
    if (reply.status !== 200) assert.fail(`${JSON.stringify(request)}: ${reply.body}`);
    return reply;
  }

  /** @returns {Promise<RawConnection>} */
  async connect() {
    const connection = await RawConnection.open(this.host, this.port);
    this.#connections.push(connection);
    return connection;
  }

  disconnect() {
    this.#agent.destroy();
    this.#connections.forEach((connection) => connection.close());
  }
}

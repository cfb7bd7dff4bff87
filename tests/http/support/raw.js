// A bare socket, for what HTTP clients hide: framing, slow readers and hang-ups.
import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";

/** Reads only when asked, so a connection that is left alone is a stalled client. */
export class RawConnection {
  #socket;
  #chunks;
  #pending = Buffer.alloc(0);

  static async open(host, port) {
    const socket = net.connect({ host, port, noDelay: true });
    await once(socket, "connect");
    return new RawConnection(socket);
  }

  /** @param {net.Socket} socket */
  constructor(socket) {
    // Errors reach the test through its next read.
    this.#socket = socket.on("error", () => {});
    this.#chunks = socket[Symbol.asyncIterator]();
  }

  /** Resolves once the kernel has the bytes. */
  write(bytes) {
    return new Promise((resolve) => this.#socket.write(bytes, resolve));
  }

  /** Writes a request's head, with no header but Host and those given. */
  send(method, target, headers = {}, version = "1.1") {
    const lines = Object.entries({ Host: "localhost", ...headers }).map(([k, v]) => `${k}: ${v}`);
    return this.write([`${method} ${target} HTTP/${version}`, ...lines, "", ""].join("\r\n"));
  }

  /** The next bytes to arrive, or null once the server has closed. */
  async #next() {
    const pending = this.#pending;
    this.#pending = Buffer.alloc(0);
    return pending.length ? pending : ((await this.#chunks.next()).value ?? null);
  }

  /** @returns {Promise<{status: number, headers: Record<string, string>}>} */
  async readHead() {
    let bytes = Buffer.alloc(0);
    while (!bytes.includes("\r\n\r\n")) {
      const chunk = await this.#next();
      assert.ok(chunk, `the connection closed after ${JSON.stringify(bytes.toString())}`);
      bytes = Buffer.concat([bytes, chunk]);
    }
    const end = bytes.indexOf("\r\n\r\n");
    this.#pending = bytes.subarray(end + 4);
    const [first, ...lines] = bytes.toString("latin1", 0, end).split("\r\n");
    assert.match(first, /^HTTP\/1\.[01] \d{3} /);
    const fields = lines.map((line) => /^([^:]+):\s*(.*)$/.exec(line));
    const headers = Object.fromEntries(fields.map(([, k, v]) => [k.toLowerCase(), v]));
    return { status: Number(first.split(" ")[1]), headers };
  }

  /** `length` bytes, or fewer if the server closes first. With no length, all until it does. */
  async read(length = Infinity) {
    const chunks = [];
    for (let chunk; length > 0 && (chunk = await this.#next()); length -= chunk.length) {
      chunks.push(chunk.subarray(0, length));
      this.#pending = chunk.subarray(length);
    }
    return Buffer.concat(chunks);
  }

  /** The whole body that `head` announced. */
  async readBody(head) {
    assert.match(head.headers["content-length"], /^\d+$/);
    const length = Number(head.headers["content-length"]);
    const body = await this.read(length);
    assert.equal(body.length, length, "the body was cut short");
    return body;
  }

  /** @returns {Promise<import("./client.js").Reply>} */
  async readReply() {
    const head = await this.readHead();
    return { ...head, body: await this.readBody(head) };
  }

  reset() {
    this.#socket.resetAndDestroy();
  }

  close() {
    this.#socket.destroy();
  }
}

/** Whether something listens there. */
export function accepts(host, port) {
  return RawConnection.open(host, port).then(
    (connection) => (connection.close(), true),
    () => false,
  );
}

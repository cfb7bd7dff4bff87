import assert from "node:assert/strict";
import { inflateSync } from "node:zlib";
import { exampleShapes } from "./support/gltf.js";
import { serverTest } from "./support/server.js";

/** A PNG's size, once its chunks are seen to hold just that many RGBA pixels. */
function readPng(file) {
  assert.equal(file.toString("latin1", 0, 8), "\x89PNG\r\n\x1a\n");
  const data = [];
  for (let at = 8; at < file.length; at += 12 + file.readUInt32BE(at)) {
    if (file.toString("latin1", at + 4, at + 8) === "IDAT") {
      data.push(file.subarray(at + 8, at + 8 + file.readUInt32BE(at)));
    }
  }
  const [width, height] = [file.readUInt32BE(16), file.readUInt32BE(20)];
  const rows = inflateSync(Buffer.concat(data));
  assert.equal(rows.length, height * (1 + 4 * width));
  const blank = rows.every((byte, i) => byte === 0 || i % (1 + 4 * width) === 0);
  return { width, height, blank };
}

serverTest("a picture is 512 pixels square unless asked otherwise", [], async (server) => {
  const { headers, body } = await server.mesh("box.png");
  assert.equal(headers["content-type"], "image/png");
  assert.deepEqual(readPng(body), { width: 512, height: 512, blank: false });
});

serverTest("every generator's example has a picture", [], async (server) => {
  for (const shape of await exampleShapes(server)) {
    const { body } = await server.mesh({ ...shape, format: "png", image_size: [96, 48] });
    assert.deepEqual(readPng(body), { width: 96, height: 48, blank: false }, shape.generator);
  }
});

serverTest("the view and the wireframe each change the picture", [], async (server) => {
  const queries = ["", "&view=10,-40", "&wireframe=true"];
  const replies = await Promise.all(queries.map((q) => server.mesh(`box.png?image_size=64${q}`)));
  assert.equal(new Set(replies.map(({ body }) => body.toString("hex"))).size, queries.length);
  assert.equal(new Set(replies.map(({ headers }) => headers.etag)).size, queries.length);
});

serverTest("the largest picture fits the default limits", [], async (server) => {
  const { body } = await server.mesh("box.png?size=40,1,1&image_size=4096");
  assert.deepEqual(readPng(body), { width: 4096, height: 4096, blank: false });
});

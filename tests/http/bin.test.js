import assert from "node:assert/strict";
import { exampleShapes, readBin } from "./support/gltf.js";
import { serverTest } from "./support/server.js";

serverTest("a container is its bare buffers, aligned, with zeros between", [], async (server) => {
  for (const shape of await exampleShapes(server)) {
    const request = { ...shape, format: "bin", layout: "separate" };
    const { body } = await server.mesh(request);
    const { descriptor, payload } = readBin(body);
    const { vertex_buffers, index_buffer, vertex_count, index_count } = descriptor;
    assert.equal((body.length - payload.length) % 16, 0);

    const rebuilt = Buffer.alloc(index_buffer.offset + index_buffer.size);
    for (const [buffer, span] of [...vertex_buffers.entries(), ["index", index_buffer]]) {
      const { body: bare, headers } = await server.mesh({ ...request, buffer });
      const stride = span.stride ?? (span.format === "uint16" ? 2 : 4);
      assert.equal(bare.length, stride * (buffer === "index" ? index_count : vertex_count));
      assert.equal(span.offset % 16, 0);
      assert.equal(span.size, Math.ceil(bare.length / 4) * 4);
      assert.equal(headers["mesh-vertex-count"], String(vertex_count));
      assert.equal(headers["mesh-index-count"], String(index_count));
      assert.equal(headers["mesh-index-format"], index_buffer.format);
      assert.equal(headers["mesh-stride"], String(stride));
      bare.copy(rebuilt, span.offset);
    }
    assert.ok(rebuilt.equals(payload), JSON.stringify(request));
  }
});

serverTest("parts' bounds are those of their positions, in every space", [], async (server) => {
  for (const shape of await exampleShapes(server)) {
    for (const space of ["gltf", "opengl", "unity", "godot", "blender"]) {
      const request = { ...shape, format: "bin", layout: ["position"], space };
      const { descriptor, attributes } = readBin((await server.mesh(request)).body);
      for (const { first_vertex, vertex_count, bounds } of descriptor.parts) {
        for (let axis = 0; axis < 3; axis++) {
          let [min, max] = [Infinity, -Infinity];
          for (let vertex = first_vertex; vertex < first_vertex + vertex_count; vertex++) {
            min = Math.min(min, attributes.position(vertex, axis));
            max = Math.max(max, attributes.position(vertex, axis));
          }
          const stated = [bounds.min[axis], bounds.max[axis]].map(Math.fround);
          assert.deepEqual(stated, [min, max], JSON.stringify(request));
        }
      }
    }
  }
});

serverTest("json is the descriptor, with a request that gives it again", [], async (server) => {
  for (const shape of await exampleShapes(server)) {
    const { body, headers } = await server.mesh({ ...shape, format: "json" });
    const { request, data, ...descriptor } = JSON.parse(body);
    const bin = await server.mesh({ ...shape, format: "bin" });
    assert.equal(headers["content-type"], "application/json");
    assert.equal(bin.headers["content-type"], "application/octet-stream");
    assert.deepEqual(descriptor, readBin(bin.body).descriptor);
    assert.equal(typeof data, "object");
    assert.deepEqual((await server.mesh(request)).body, body);
  }
});

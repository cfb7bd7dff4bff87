import assert from "node:assert/strict";
import {
  LAYOUTS,
  assertValidGltf,
  exampleShapes,
  loadMeshes,
  readBin,
  worldPosition,
} from "./support/gltf.js";
import { serverTest } from "./support/server.js";

const THREE_NAMES = { id: "_id", elevation: "_elevation" };

function assertSamePart(mesh, part, bin, label) {
  const { index, attributes } = mesh.geometry;
  const { origin, bounds } = bin.descriptor;
  assert.equal(mesh.material.name, part.name, label);
  assert.equal(attributes.position.count, part.vertex_count, label);
  assert.equal(index.count, part.index_count, label);
  assert.equal(Object.keys(attributes).length, Object.keys(bin.attributes).length, label);
  for (let corner = 0; corner < part.index_count; corner++) {
    if (index.getX(corner) + part.first_vertex !== bin.index(part.first_index + corner)) {
      assert.fail(`${label}: index ${corner}`);
    }
  }

  // Both sides work in doubles, so only the order of their sums differs.
  const tolerance = 1e-12 * Math.max(...[...origin, ...bounds.min, ...bounds.max].map(Math.abs));
  for (const [name, read] of Object.entries(bin.attributes)) {
    const attribute = attributes[THREE_NAMES[name] ?? name];
    for (let vertex = 0; vertex < part.vertex_count; vertex++) {
      const world = name === "position" && worldPosition(mesh, vertex);
      for (let axis = 0; axis < attribute.itemSize; axis++) {
        const expected = read(part.first_vertex + vertex, axis);
        const same = world
          ? Math.abs(world[axis] - origin[axis] - expected) <= tolerance
          : attribute.getComponent(vertex, axis) === expected;
        if (!same) assert.fail(`${label}: ${name} of vertex ${vertex}`);
      }
    }
  }
}

/** The GLB and the glTF are valid, and three.js finds in them what `bin` holds. */
async function assertFaithful(server, request) {
  const bin = readBin((await server.mesh({ ...request, format: "bin" })).body);
  for (const format of ["glb", "gltf"]) {
    const label = JSON.stringify({ ...request, format });
    const { body } = await server.mesh({ ...request, format });
    await assertValidGltf(body, label);
    const meshes = await loadMeshes(body);
    assert.equal(meshes.length, bin.descriptor.parts.length, label);
    meshes.forEach((mesh, i) => assertSamePart(mesh, bin.descriptor.parts[i], bin, label));
  }
}

for (const layout of LAYOUTS) {
  serverTest(`every example is faithful glTF in ${JSON.stringify(layout)}`, [], async (server) => {
    for (const shape of await exampleShapes(server)) {
      await assertFaithful(server, { ...shape, layout });
    }
  });
}

serverTest("every format of every attribute is faithful glTF, or refused", [], async (server) => {
  const formats = `float32 float32x2 float32x3 float32x4 float16x2 float16x4 snorm16x2 snorm16x4
    unorm16x2 unorm16x4 snorm8x4 unorm8x4 uint32`.split(/\s+/);
  const needs = { position: [], tangent: ["position", "normal"] };
  const quads = [{ origin: [-3, 0.1, 7], u: [1, 0.3, 0.7], v: [-0.4, 0.5, 2] }];
  const accepted = {};
  for (const name of ["position", "normal", "tangent", "color", "uv", "id", "elevation"]) {
    accepted[name] = 0;
    for (const format of formats) {
      const layout = [...(needs[name] ?? ["position"]), `${name}:${format}`];
      const request = { generator: "quads", quads, layout };
      const reply = await server.post(request);
      if (reply.status === 200) {
        accepted[name]++;
        await assertFaithful(server, request);
      } else {
        assert.equal(JSON.parse(reply.body).code, "invalid_layout", `${layout}: ${reply.body}`);
      }
    }
  }
  const counts = { position: 6, normal: 4, tangent: 3, color: 3, uv: 9, id: 4, elevation: 10 };
  assert.deepEqual(accepted, counts);
});

serverTest("indices widen before 65535, which glTF forbids", [], async (server) => {
  // 65,535 and 65,536 vertices.
  for (const columns of [256, 255]) {
    const resolution = [columns, 510 - columns];
    await assertFaithful(server, { generator: "plane", resolution, layout: ["position"] });
  }
});

serverTest("the validator notices a GLB whose bounds are wrong", [], async (server) => {
  const { body, headers } = await server.mesh("box.glb");
  assert.equal(headers["content-type"], "model/gltf-binary");
  body.write('"max":[0.4', body.indexOf('"max":[0.5'));
  await assert.rejects(assertValidGltf(body), /ACCESSOR_MAX_MISMATCH/);
});

import assert from "node:assert/strict";
import { LAYOUTS, assertValidGltf, exampleShapes, loadMeshes, readBin } from "./support/gltf.js";
import { serverTest } from "./support/server.js";

const bytesOf = ({ array }) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);

function assertSameTriangles(index, part, bin, label) {
  assert.equal(index.count, part.index_count, label);
  for (let at = 0; at < index.count; at += 3) {
    const found = (corner) => index.getX(at + (corner % 3)) + part.first_vertex;
    const matches = (turn) =>
      [0, 1, 2].every((i) => found(i + turn) === bin.index(part.first_index + at + i));
    if (![0, 1, 2].some(matches)) assert.fail(`${label}: triangle ${at / 3}`);
  }
}

/** The plain GLB's vertices are those of `bin`: gltf.test.js holds it to that. */
async function assertLossless(server, request) {
  const label = JSON.stringify(request);
  const bin = readBin((await server.mesh({ ...request, format: "bin" })).body);
  const plain = (await server.mesh(request)).body;
  const { body } = await server.mesh({ ...request, compression: "meshopt" });
  await assertValidGltf(body, label);
  const [meshes, expected] = [await loadMeshes(body), await loadMeshes(plain)];
  assert.equal(meshes.length, bin.descriptor.parts.length, label);
  meshes.forEach(({ geometry, matrixWorld }, i) => {
    assert.ok(matrixWorld.equals(expected[i].matrixWorld), label);
    for (const [name, attribute] of Object.entries(expected[i].geometry.attributes)) {
      assert.ok(bytesOf(geometry.attributes[name]).equals(bytesOf(attribute)), `${label}: ${name}`);
    }
    assertSameTriangles(geometry.index, bin.descriptor.parts[i], bin, label);
  });
  return plain.length / body.length;
}

for (const layout of LAYOUTS) {
  serverTest(`three.js decodes every example in ${JSON.stringify(layout)}`, [], async (server) => {
    for (const shape of await exampleShapes(server)) {
      await assertLossless(server, { ...shape, layout });
    }
  });
}

serverTest("a mesh of many slices, with uint32 indices, shrinks", [], async (server) => {
  assert.ok((await assertLossless(server, { generator: "plane", resolution: 260 })) > 4);
});

serverTest("the limit is on the compressed size", ["--max-output", "1M"], async (server) => {
  assert.equal((await server.get("/v1/mesh/plane.glb?resolution=150")).status, 422);
  await server.mesh("plane.glb?resolution=150&compression=meshopt");
  const { body } = await server.get("/v1/mesh/plane.glb?resolution=500&compression=meshopt");
  assert.equal(JSON.parse(body).code, "output_too_large");
});

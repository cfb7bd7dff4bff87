// OBJ, STL and PLY, as three.js and assimp read them.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Vector3 } from "three";
import { FILE_FORMATS, assertFaithfulFile } from "./support/faithful.js";
import { exampleShapes } from "./support/gltf.js";
import { serverTest } from "./support/server.js";

for (const format of Object.keys(FILE_FORMATS)) {
  serverTest(`three.js finds in every example's ${format} what bin holds`, [], async (server) => {
    for (const shape of await exampleShapes(server)) {
      await assertFaithfulFile(server, { ...shape, format });
    }
    const tiny = { generator: "box", size: [1e-5, 1e-6, 7e-5], resolution: 3 };
    await assertFaithfulFile(server, { ...tiny, format, space: "unity" });
  });

  const small = ["--cache-size", "0", "--max-memory", "1M"];
  serverTest(`${format} streams through less memory than it takes`, small, async (server) => {
    await assertFaithfulFile(server, { generator: "plane", resolution: 150, format });
  });
}

serverTest("STL normals point outward in every space", [], async (server) => {
  for (const space of ["gltf", "opengl", "unity", "godot", "blender"]) {
    const { body } = await server.mesh({ generator: "box", size: 2, format: "stl", space });
    const { position, normal } = FILE_FORMATS.stl.read(body)[0].attributes;
    assert.equal(position.count, 36);
    for (let i = 0; i < position.count; i++) {
      const [p, n] = [position, normal].map((from) => new Vector3().fromBufferAttribute(from, i));
      assert.deepEqual([p.dot(n), n.length()], [1, 1], space);
    }
  }
});

serverTest("OBJ and PLY remark on an origin that is not zero, in their space", [], async (server) => {
  const far = { generator: "box", ops: [{ op: "transform", translate: [500000, 0, 4000000] }] };
  const remark = async (request) =>
    (await server.mesh(request)).body.toString("latin1").match(/^.* origin .*/m)?.[0];
  assert.equal(await remark({ ...far, format: "obj" }), "# origin 500000 0 4000000");
  assert.equal(await remark({ ...far, format: "ply", space: "blender" }), "comment origin 500000 -4000000 0");
  for (const format of ["obj", "ply"]) {
    assert.equal(await remark({ generator: "box", format }), undefined);
    await assertFaithfulFile(server, { ...far, format });
  }
});

async function assertAssimpCounts(server, folder) {
  for (const shape of await exampleShapes(server)) {
    const { body } = await server.mesh({ ...shape, format: "json" });
    const { vertex_count, index_count } = JSON.parse(body);
    // assimp refuses any file without faces.
    for (const format of index_count ? Object.keys(FILE_FORMATS) : []) {
      const file = join(folder, `mesh.${format}`);
      writeFileSync(file, (await server.mesh({ ...shape, format })).body);
      const report = execFileSync("assimp", ["info", file, "--raw"], { encoding: "utf8" });
      const count = (name) => Number(report.match(new RegExp(`^${name}: +(\\d+)$`, "m"))[1]);
      assert.deepEqual(
        [count("Vertices"), count("Faces")],
        [format === "ply" ? vertex_count : index_count, index_count / 3],
        JSON.stringify({ ...shape, format }),
      );
    }
  }
}

const ASSIMP_TEST = "assimp reads every example with the right counts";
if (spawnSync("assimp", ["version"]).error && !process.env.REQUIRE_ALL_TESTS) {
  test(ASSIMP_TEST, { skip: "for want of assimp (./bootstrap check installs it)" });
} else {
  serverTest(ASSIMP_TEST, [], async (server) => {
    const folder = mkdtempSync(join(tmpdir(), "meshmill-"));
    try {
      await assertAssimpCounts(server, folder);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
}

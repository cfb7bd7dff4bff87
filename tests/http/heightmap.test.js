import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { assetTest, gridOf, idOf, State, store } from "./support/assets.js";
import { assertProblem, assertSameBytes, jsonOf } from "./support/expect.js";
import { runProgram, serverTest, withServer } from "./support/server.js";

const ISLAND = new URL("../../src/generators/samples/island.asc.gz", import.meta.url);
const REAL = new URL("../../../shared/data/elevation/", import.meta.url);
const skip = !fs.existsSync(REAL) && "for want of ../shared/data";

/** Fails unless each edge of a binary STL is walked once each way. Gives its volume and size. */
function readSolid(stl) {
  const edges = new Set();
  const size = [0, 1, 2].map(() => [Infinity, -Infinity]);
  let volume = 0;
  for (let at = 96; at < stl.length; at += 50) {
    const corners = [0, 12, 24].map((i) => [0, 4, 8].map((k) => stl.readFloatLE(at + i + k)));
    corners.forEach((corner, i) => {
      const edge = `${corner}>${corners[(i + 1) % 3]}`;
      assert.ok(!edges.has(edge), `${edge} is walked twice`);
      edges.add(edge);
      corner.forEach((x, k) => (size[k] = [Math.min(size[k][0], x), Math.max(size[k][1], x)]));
    });
    const [a, b, c] = corners;
    for (const [i, j, k] of ["012", "120", "201"]) volume += a[i] * (b[j] * c[k] - b[k] * c[j]);
  }
  for (const edge of edges) assert.ok(edges.has(edge.split(">").reverse().join(">")), edge);
  return { volume: volume / 6, longest: Math.max(...size.map(([low, high]) => high - low)) };
}

async function assertPrintable(server, query) {
  const solid = readSolid((await server.mesh(`heightmap.stl?${query}&fit=150&base=2`)).body);
  assert.ok(solid.volume > 0, query);
  assert.equal(solid.longest, 150);
}

serverTest("the sample is known everywhere by its SHA-256", [], async (server) => {
  const source = idOf(fs.readFileSync(ISLAND));
  const { data } = jsonOf(await server.mesh(`heightmap.json?source=${source}&resolution=8`));
  assert.deepEqual(data.samples, [193, 161]);
  assert.deepEqual(data.resolution, [8, 7]);
  assert.deepEqual([data.gzipped, data.cell_unit, data.height_unit], [true, "degrees", "metres"]);
  const call = ["generate", "heightmap", `source=${source}`, "resolution=8", "format=json"];
  assert.deepEqual(JSON.parse(runProgram([...call, "-o", "-"]).stdout).data, data);
  assertProblem(await server.get(`/v1/mesh/heightmap.glb?source=${idOf("")}`), 404, "unknown_asset");
});

test("a derived file outlives the server, is remade if damaged, and goes with its asset", async () => {
  const state = new State();
  const grid = gridOf(200);
  const request = `heightmap.glb?source=${idOf(grid)}`;
  const serve = (body) => withServer(state.flags, body);
  const first = await serve(async (server) => {
    await store(server, grid);
    return (await server.mesh(request)).body;
  });
  const [name, ...others] = state.list("derived").filter((file) => file.includes(".heights"));
  assert.deepEqual(others, []);
  const path = `${state.path}/derived/${name}`;
  const whole = fs.readFileSync(path);
  fs.writeFileSync(path, Buffer.from(whole).fill(255, 5000, 6000));
  await serve(async (server) => {
    const replies = await Promise.all([1, 2, 3].map((n) => server.mesh(`${request}&skirt=${n - 1}`)));
    assertSameBytes(replies[0].body, first);
    assert.equal(fs.readFileSync(path).compare(whole, 5000, 6000, 5000, 6000), 0);
    await server.request("DELETE", `/v1/assets/${idOf(grid)}`);
    assert.deepEqual(state.list("derived"), []);
    assertProblem(await server.get(`/v1/mesh/${request}&skirt=9`), 404, "unknown_asset");
  });
});

assetTest("a solid is closed around its holes, even where they touch", [], async (server) => {
  const cell = (i) => ((i * i) % 23 === 3 ? -9999 : 1000 + ((i * 37) % 50));
  const header = "ncols 41\nnrows 30\nxllcorner 0\nyllcorner 0\ncellsize 30\nNODATA_value -9999\n";
  const grid = `${header}${Array.from({ length: 41 * 30 }, (_, i) => cell(i)).join(" ")}\n`;
  const source = await store(server, Buffer.from(grid));
  for (const way of ["", "&max_error=9", "&nodata=fill"]) {
    await assertPrintable(server, `source=${source}${way}`);
  }
});

for (const [name, query] of [
  ["alps-montblanc.png", "&cell_size=92.88&elevation_range=454,4810&max_triangles=10000"],
  ["N44W072.hgt.gz", "&latitude=44&max_triangles=10000"],
  ["srtm_boulder.asc", "&resolution=100"],
  ["dem_squared.tif", ""],
]) {
  test(`${name} prints as it is`, { skip }, () =>
    withServer(new State().flags, async (server) => {
      const source = await store(server, fs.readFileSync(new URL(name, REAL)));
      await assertPrintable(server, `source=${source}${query}`);
    }),
  );
}

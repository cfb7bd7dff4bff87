// Shapes beside the JavaScript libraries: the same cells, with position, normal, uv and indices.
import assert from "node:assert/strict";
import { sphere, torus } from "primitive-geometry";
import { Mesh, MeshStandardMaterial, SphereGeometry, TorusGeometry } from "three";
import { MISS } from "../../http/support/expect.js";
import { runProgram, withServer } from "../../http/support/server.js";
import { download, inProcess, interleave, median } from "../measure.js";
import { exportGlb, time, UNCACHED } from "../peers.js";

const [AROUND, ALONG] = [1024, 512];
const PASSES = 5; // as in fill.c

/**
 * @typedef {object} Shape
 * @property {string} generator
 * @property {number} [resolution]
 * @property {() => {positions: Float32Array}} [primitive]
 * @property {() => import("three").BufferGeometry} [three]
 */

/** @type {Shape} */
const uvSphere = {
  generator: "uv_sphere",
  primitive: () => sphere({ radius: 1, nx: AROUND, ny: ALONG }),
  three: () => new SphereGeometry(1, AROUND, ALONG),
};

/** @type {Shape} */
const ring = {
  generator: "torus",
  primitive: () => torus({ radius: 1, minorRadius: 0.25, segments: AROUND, minorSegments: ALONG }),
  three: () => new TorusGeometry(1, 0.25, ALONG, AROUND),
};

/** @param {Shape} shape */
function pairsOf({ resolution = [AROUND, ALONG] }) {
  return [`resolution=${resolution}`, "layout=position,normal,uv"];
}

/** @param {Shape} shape @param {string} format */
function urlOf(shape, format) {
  return `${shape.generator}.${format}?${pairsOf(shape).join("&")}`;
}

/** @param {Shape} shape @returns {number} */
function vertexCount(shape) {
  const call = ["generate", shape.generator, ...pairsOf(shape), "format=json", "-o", "-"];
  return JSON.parse(runProgram(call).stdout).vertex_count;
}

/** The two sides may differ at the poles, and no more. @param {Shape} shape @param {number} peer */
function assertSameWork(shape, peer) {
  assert.ok(Math.abs(vertexCount(shape) - peer) <= 2 * (AROUND + 1), "the meshes differ in size");
}

/** @param {Shape} shape @returns {import("../run.js").Case} */
function throughLibrary(shape) {
  const name = `library ${shape.generator} ${AROUND}x${ALONG}`;
  async function run() {
    assertSameWork(shape, shape.primitive().positions.length / 3);
    await time(shape.primitive, PASSES); // warms the JIT
    const samples = await interleave(
      () => inProcess("fill", urlOf(shape, "bin")),
      () => time(shape.primitive, PASSES),
    );
    const [ours, peer] = samples.map(median);
    return [{ name, unit: "ms", ours, peer, peerName: "primitive-geometry", atMost: 1 / 3 }];
  }
  return { name, run };
}

/** @param {Shape} shape @returns {import("../run.js").Case} */
function overHttp(shape) {
  const name = `uncached GLB ${shape.generator} ${AROUND}x${ALONG}`;
  const exported = () =>
    exportGlb(new Mesh(shape.three(), new MeshStandardMaterial()));
  async function measure(server) {
    const request = urlOf(shape, "glb");
    const size = (await server.mesh(request)).body.length;
    assertSameWork(shape, shape.three().attributes.position.count);
    await time(exported, 2); // warms the JIT
    const samples = await interleave(
      async () => (await download(`${server.url}/v1/mesh/${request}`, size)).total,
      () => time(exported, 1),
    );
    assert.equal((await server.mesh(request)).headers["cache-status"], MISS);
    const [ours, peer] = samples.map(median);
    return [{ name, unit: "ms", ours, peer, peerName: "three.js", atMost: 1 / 25 }];
  }
  return { name, run: () => withServer(UNCACHED, measure) };
}

/** @param {Shape} shape @returns {import("../run.js").Case} */
function perVertex(shape) {
  const name = `library ${shape.generator} ${shape.resolution}, per vertex`;
  async function run() {
    const sides = [shape, uvSphere].map((side) => {
      const count = vertexCount(side);
      return async () => ((await inProcess("fill", urlOf(side, "bin"))) * 1e6) / count;
    });
    const [ours, peer] = (await interleave(...sides)).map(median);
    return [{ name, unit: "ns", ours, peer, peerName: uvSphere.generator, atMost: 2 }];
  }
  return { name, run };
}

export default [
  ...[uvSphere, ring].map(throughLibrary),
  ...[uvSphere, ring].map(overHttp),
  perVertex({ generator: "icosphere", resolution: 256 }),
];

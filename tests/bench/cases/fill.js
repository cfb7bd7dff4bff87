// The tuned path alone: one thread and a warm buffer.
import { inProcess, interleave, median } from "../measure.js";

/** @returns {import("../run.js").Case} */
function fill(name, request, { peerName, measurePeer, atMost }) {
  async function run() {
    const samples = await interleave(
      () => inProcess("fill", request),
      () => measurePeer(request),
    );
    const [ours, peer] = samples.map(median);
    return [{ name, unit: "ms", ours, peer, peerName, atMost }];
  }
  return { name, run };
}

export default [
  fill("fill plane 2048", "plane.glb?resolution=2048", {
    peerName: "memset",
    measurePeer: (request) => inProcess("memset", request),
    atMost: 2.5,
  }),
  fill("fill plane 2048, compact", "plane.glb?resolution=2048&layout=compact", {
    peerName: "portable",
    measurePeer: (request) => inProcess("fill", request, { MESHMILL_SIMD: "off" }),
    atMost: 1,
  }),
];

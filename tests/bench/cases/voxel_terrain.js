// How a chunk of the voxel world grows: a whole uncached request over loopback.
import { withServer } from "../../http/support/server.js";
import { download, interleave, median } from "../measure.js";
import { UNCACHED } from "../peers.js";

// Voxels a side, for ten times the cells.
const [SMALL, LARGE] = [64, 138];

/** @returns {Promise<() => Promise<number>>} measures the request, in milliseconds */
async function requestTimer(server, query, resolution) {
  const request = `voxel_terrain.bin?${query}&resolution=${resolution}`;
  const { body } = await server.mesh(request);
  return async () => (await download(`${server.url}/v1/mesh/${request}`, body.length)).total;
}

/** @returns {import("../run.js").Case} */
function tenfold(what, query) {
  const name = `voxel ${what} ten times the cells`;
  async function measure(server) {
    const samples = await interleave(
      await requestTimer(server, query, LARGE),
      await requestTimer(server, query, SMALL),
    );
    const [ours, peer] = samples.map(median);
    return [{ name, unit: "ms", ours, peer, peerName: `${SMALL}³`, atMost: 13 }];
  }
  return { name, run: () => withServer(UNCACHED, measure) };
}

export default [tenfold("land", "chunk=0,0,0"), tenfold("caves", "chunk=0,-1,0")];

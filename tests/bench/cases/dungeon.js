// How a dungeon's time grows with its cells: whole uncached requests over loopback.
import { withServer } from "../../http/support/server.js";
import { download, interleave, median } from "../measure.js";
import { UNCACHED } from "../peers.js";

/** @returns {Promise<() => Promise<number>>} measures the request, in milliseconds */
async function requestTimer(server, request) {
  const { body } = await server.mesh(request);
  return async () => (await download(`${server.url}/v1/mesh/${request}`, body.length)).total;
}

/** @returns {import("../run.js").Case} */
function tenfold(what, request, [small, large]) {
  const name = `dungeon ${what} ten times the cells`;
  async function measure(server) {
    const samples = await interleave(
      await requestTimer(server, `${request}&resolution=${large}`),
      await requestTimer(server, `${request}&resolution=${small}`),
    );
    const [ours, peer] = samples.map(median);
    return [{ name, unit: "ms", ours, peer, peerName: `${small}²`, atMost: 13 }];
  }
  return { name, run: () => withServer(UNCACHED, measure) };
}

export default ["rooms", "caves", "maze"].flatMap((style) => [
  tenfold(style, `dungeon.bin?style=${style}`, [64, 202]),
  tenfold(`${style} grid`, `dungeon.json?style=${style}&descriptor=false`, [256, 810]),
]);

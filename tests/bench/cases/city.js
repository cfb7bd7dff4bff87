// Cities: a whole uncached request over loopback, beside one with a tenth of the area.
import assert from "node:assert/strict";
import { MISS } from "../../http/support/expect.js";
import { withServer } from "../../http/support/server.js";
import { download, interleave, median } from "../measure.js";
import { UNCACHED } from "../peers.js";

const SMALL = 600;
const LARGE = Math.round(SMALL * Math.sqrt(10));

/** @returns {Promise<() => Promise<number>>} measures the request, in milliseconds */
async function requestTimer(server, request) {
  const { headers, body } = await server.mesh(request);
  assert.equal(headers["cache-status"], MISS);
  return async () => (await download(`${server.url}/v1/mesh/${request}`, body.length)).total;
}

/** @returns {import("../run.js").Case} */
function tenfold(streets, query) {
  const name = `${streets} city ten times the area`;
  async function measure(server) {
    const timerOf = (size) =>
      requestTimer(server, `city.bin?streets=${streets}&size=${size}&${query}`);
    const [ours, peer] = (await interleave(await timerOf(LARGE), await timerOf(SMALL))).map(median);
    return [{ name, unit: "ms", ours, peer, peerName: `${SMALL} m`, atMost: 13 }];
  }
  return { name, run: () => withServer(UNCACHED, measure) };
}

export default [
  tenfold("grid", "resolution=3"),
  tenfold("radial", "resolution=2"),
  tenfold("organic", "resolution=2&hills=30"),
];

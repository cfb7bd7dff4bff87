// Footprints with courtyards, inline in a POST. The time is a whole uncached request over loopback.
import assert from "node:assert/strict";
import { MISS } from "../../http/support/expect.js";
import { withServer } from "../../http/support/server.js";
import { interleave, median } from "../measure.js";
import { UNCACHED } from "../peers.js";

const FEW = 1000;
const OUTLINE = [0, 0, 9, 0, 9, 5, 7, 5, 7, 9, 0, 9, 0, 0];
const COURTYARD = [2, 2, 2, 6, 5, 6, 5, 2, 2, 2];

function featureAt(number) {
  const [column, row] = [number % 100, Math.floor(number / 100)];
  const ring = (steps) =>
    Array.from({ length: steps.length / 2 }, (_, i) => [
      (400000 + 12 * column + steps[2 * i]) / 5e4,
      (2500000 + 12 * row + steps[2 * i + 1]) / 5e4,
    ]);
  const geometry = { type: "Polygon", coordinates: [OUTLINE, COURTYARD].map(ring) };
  return { type: "Feature", properties: { height: `${6 + (number % 20)} m` }, geometry };
}

/** @returns {Promise<() => Promise<number>>} measures the request, in milliseconds */
async function requestTimer(server, count) {
  const features = Array.from({ length: count }, (_, number) => featureAt(number));
  const geojson = { type: "FeatureCollection", features };
  const body = JSON.stringify({ generator: "buildings", format: "bin", geojson });
  async function measure() {
    const start = performance.now();
    const reply = await fetch(`${server.url}/v1/mesh`, { method: "POST", body });
    for await (const chunk of reply.body) assert.ok(chunk.length);
    assert.equal(reply.status, 200);
    assert.equal(reply.headers.get("cache-status"), MISS);
    return performance.now() - start;
  }
  await measure();
  return measure;
}

/** @returns {import("../run.js").Case} */
function tenfold() {
  const name = "buildings ten times the footprints";
  async function measure(server) {
    const timers = [await requestTimer(server, 10 * FEW), await requestTimer(server, FEW)];
    const [ours, peer] = (await interleave(...timers)).map(median);
    return [{ name, unit: "ms", ours, peer, peerName: `${FEW} footprints`, atMost: 13 }];
  }
  return { name, run: () => withServer(UNCACHED, measure) };
}

export default [tenfold()];

// A tile of a large height map beside one of a small map, once both files have been decoded.
import assert from "node:assert/strict";
import { State, store } from "../../http/support/assets.js";
import { MISS } from "../../http/support/expect.js";
import { startServer } from "../../http/support/server.js";
import { download, interleave, median } from "../measure.js";
import { hills } from "../samples.js";

const TILE = 128; // cells a side
const name = "a tile of a 10,000² height map";

/** Whole tiles from every level that has some, spread over the map. @param {number} side */
function tilesOf(side) {
  const depth = Math.ceil(Math.log2((side - 1) / TILE));
  return Array.from({ length: 24 }, (_, i) => {
    const level = 1 + (i % depth);
    const whole = Math.floor((side - 1) / (TILE << (depth - level)));
    return `${level}/${(i * 37) % whole}/${(i * 53 + 1) % whole}`;
  });
}

/**
 * Uploads a map and asks for its tiles once.
 * @param {Awaited<ReturnType<typeof startServer>>} server
 * @param {number} side
 * @returns {Promise<() => Promise<number>>} measures the median tile, in milliseconds
 */
async function timerOf(server, side) {
  const query = `source=${await store(server, hills(side))}&raw_size=${side}`;
  const sizes = new Map();
  for (const tile of tilesOf(side)) {
    const path = `/v1/tiles/heightmap/${tile}.glb?${query}`;
    const reply = await server.get(path);
    assert.equal(reply.status, 200, `${reply.body}`);
    assert.equal(reply.headers["cache-status"], MISS);
    assert.ok(reply.body.length > 12 * TILE * TILE, "the tile is not whole");
    sizes.set(path, reply.body.length);
  }
  return async () => {
    const times = [];
    for (const [path, size] of sizes) times.push((await download(server.url + path, size)).total);
    return median(times);
  };
}

async function run() {
  const server = await startServer([...new State().flags, "--log", "off", "--cache-size", "0"]);
  try {
    const timers = [await timerOf(server, 10000), await timerOf(server, 1000)];
    const [ours, peer] = (await interleave(...timers)).map(median);
    return [{ name, unit: "ms", ours, peer, peerName: "a 1,000² map", atMost: 2 }];
  } finally {
    await server.stop();
  }
}

export default [{ name, run }];

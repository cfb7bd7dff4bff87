// Error-bounded height maps against delatin: from heights in memory to triangles, by CPU time.
import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import Delatin from "delatin";
import { benchProgram, interleave, median, scratch } from "../measure.js";

const source = new URL("../../../../shared/data/elevation/N44W072.hgt.gz", import.meta.url);
const side = 1201;

/** @typedef {{triangles: number, time: number}} Result */

function readHeights() {
  const bytes = gunzipSync(readFileSync(source));
  return Float32Array.from({ length: side * side }, (_, i) => bytes.readInt16BE(2 * i));
}

/** @param {string} file @param {number} maxError @returns {Promise<Result>} */
async function runOurs(file, maxError) {
  const driver = benchProgram("tin");
  const { stdout } = await promisify(execFile)(driver, [file, `${side}`, `${maxError}`]);
  const [triangles, time] = stdout.split(" ").map(Number);
  return { triangles, time };
}

/** @param {Float32Array} heights @param {number} maxError @returns {Promise<Result>} */
async function runPeer(heights, maxError) {
  const before = process.cpuUsage();
  const start = performance.now();
  const peer = new Delatin(heights, side, side);
  peer.run(maxError);
  const { user, system } = process.cpuUsage(before);
  // CPU time includes the collector's threads, which must not count against the peer.
  const time = Math.min((user + system) / 1000, performance.now() - start);
  return { triangles: peer.triangles.length / 3, time };
}

/** @param {number} maxError @returns {import("../run.js").Case} */
function tin(maxError) {
  const name = `max_error ${maxError} m`;
  async function run() {
    if (!existsSync(source)) {
      console.error(`skipped ${name}: ../shared/data/elevation/N44W072.hgt.gz is absent`);
      return [];
    }
    const heights = readHeights();
    const file = path.join(scratch, "heights.f32");
    writeFileSync(file, heights);
    const samples = await interleave(
      () => runOurs(file, maxError),
      () => runPeer(heights, maxError),
    );
    const compare = (figure) => {
      const [ours, peer] = samples.map((results) => median(results.map(figure)));
      return { ours, peer, peerName: "delatin" };
    };
    return [
      { name: `${name}, size`, unit: "triangles", ...compare((r) => r.triangles), atMost: 1.05 },
      { name: `${name}, speed`, unit: "grids/s", ...compare((r) => 1000 / r.time), atLeast: 4 },
    ];
  }
  return { name, run };
}

export default [1, 5, 20].map(tin);

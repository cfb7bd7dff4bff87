// The voxel mesher on hills: beside the tests' brute-force mesher, and how it grows.
import { execFileSync } from "node:child_process";
import { benchProgram, interleave, median } from "../measure.js";

/** @typedef {[what: "quads" | "brute" | "source", side: number]} Trial */

/** @param {Trial} trial */
async function microseconds([what, side]) {
  const output = execFileSync(benchProgram("voxels"), [what, `${side}`]);
  return Number(output.toString().split(" ")[0]) * 1e6;
}

/**
 * @param {string} name @param {Trial} trial @param {Trial} peerTrial
 * @param {string} peerName @param {number} atMost
 * @returns {import("../run.js").Case}
 */
function compare(name, trial, peerTrial, peerName, atMost) {
  async function run() {
    const samples = await interleave(
      () => microseconds(trial),
      () => microseconds(peerTrial),
    );
    const [ours, peer] = samples.map(median);
    return [{ name, unit: "µs", ours, peer, peerName, atMost }];
  }
  return { name, run };
}

export default [
  // About twice the time of binary-greedy-meshing, which is measured by hand: see docs/voxels.md.
  compare("voxel quads 62³", ["quads", 62], ["brute", 62], "brute force", 1 / 10),
  compare("voxel mesher ten times the cells", ["source", 196], ["source", 62], "62³", 13),
];

// A hex world's simulation: how it grows, and its climate beside the plain form of the tests.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { benchProgram, interleave, median } from "../measure.js";

/** @param {"world" | "climate" | "scatter"} what @param {number} side */
async function simulate(what, side) {
  const output = execFileSync(benchProgram("hex"), [what, `${side}`]);
  const [seconds, bytes, shortfall] = output.toString().split(" ").map(Number);
  assert.equal(shortfall, 0, "the land percentage is not met");
  return { ms: seconds * 1000, MB: bytes / 1e6 };
}

/** @param {Record<string, number>[][]} samples @param {string} unit */
function medians(samples, unit) {
  const [ours, peer] = samples.map((runs) => median(runs.map((run) => run[unit])));
  return { unit, ours, peer };
}

async function growth() {
  const samples = await interleave(
    () => simulate("world", 810),
    () => simulate("world", 256),
  );
  return [
    { name: "hex world 810², time", ...medians(samples, "ms"), peerName: "256²", atMost: 16 },
    { name: "hex world 810², memory", ...medians(samples, "MB"), peerName: "256²", atMost: 11 },
  ];
}

async function climate() {
  const samples = await interleave(
    () => simulate("climate", 512),
    () => simulate("scatter", 512),
  );
  return [
    { name: "hex climate 512²", ...medians(samples, "ms"), peerName: "scatter", atMost: 1 / 15 },
  ];
}

export default [
  { name: "hex world", run: growth },
  { name: "hex climate", run: climate },
];

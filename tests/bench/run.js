// `make bench`: runs the cases that the modules in cases/ export, and prints one table.
// CASES is a pattern for the names to run; ROUNDS and DURATION (seconds of load) set the effort.
import { readdirSync } from "node:fs";
import os from "node:os";
import { duration, rounds } from "./measure.js";

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} unit
 * @property {number} ours
 * @property {number} peer
 * @property {string} peerName
 * @property {number} [atLeast] the target for ours / peer,
 * @property {number} [atMost] from one side or the other
 *
 * @typedef {{name: string, run: () => Promise<Row[]>}} Case
 */

/** @returns {Promise<Case[]>} */
async function findCases() {
  const folder = new URL("cases/", import.meta.url);
  const files = readdirSync(folder).filter((name) => name.endsWith(".js"));
  const modules = await Promise.all(files.sort().map((name) => import(new URL(name, folder))));
  return modules.flatMap((module) => module.default);
}

/** @param {Row} row */
function isMet({ ours, peer, atLeast = 0, atMost = Infinity }) {
  return ours / peer >= atLeast && ours / peer <= atMost;
}

/** @param {Row} row */
function cellsOf(row) {
  const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
  return [
    row.name,
    `${figure(row.ours)} ${row.unit}`,
    `${figure(row.peer)} ${row.unit} (${row.peerName})`,
    (row.ours / row.peer).toFixed(3),
    row.atLeast ? `>= ${row.atLeast}` : `<= ${figure(row.atMost)}`,
    isMet(row) ? "met" : "NOT MET",
  ];
}

/** Prints Markdown that also reads well as it is. @param {Row[]} rows */
function printTable(rows) {
  const lines = [["case", "ours", "peer", "ratio", "target", "result"], ...rows.map(cellsOf)];
  const widths = lines[0].map((_, i) => Math.max(...lines.map((cells) => cells[i].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  for (const cells of lines) {
    console.log(`| ${cells.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |`);
  }
}

const all = await findCases();
const chosen = all.filter(({ name }) => new RegExp(process.env.CASES ?? "").test(name));
if (!chosen.length) {
  console.error(`CASES matches none of: ${all.map(({ name }) => name).join(", ")}`);
  process.exit(2);
}
const rows = [];
for (const { name, run } of chosen) {
  console.error(`measuring ${name}`);
  rows.push(...(await run()));
}
console.log(`\n${os.cpus()[0].model}, ${os.availableParallelism()} cores.`);
console.log(`Medians of ${rounds} interleaved rounds; each load lasts ${duration} s.\n`);
printTable(rows);
process.exitCode = rows.every(isMet) ? 0 : 1;

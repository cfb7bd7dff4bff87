// Prints the sample height map, an imaginary volcanic island, as a gzipped ESRI ASCII grid:
//   node island.js > island.asc.gz
// Its SHA-256 is MM_SAMPLE_ISLAND in ../samples.h.
import { gzipSync } from "node:zlib";

const [COLUMNS, ROWS] = [193, 161];

/** A number in 0..1 for each lattice point. @param {number} i @param {number} k */
function hash(i, k) {
  let bits = Math.imul(i, 0x2c1b3c6d) ^ Math.imul(k + 77, 0x297a2d39);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits >>> 0) / 2 ** 32;
}

/** @param {number} from @param {number} to @param {number} t */
function ease(from, to, t) {
  const clamped = Math.min(1, Math.max(0, t));
  return from + (to - from) * clamped * clamped * (3 - 2 * clamped);
}

/** Value noise in about -1..1. @param {number} x @param {number} z @param {number} octaves */
function noise(x, z, octaves) {
  const [i, k] = [Math.floor(x), Math.floor(z)];
  const [north, south] = [k, k + 1].map((row) => ease(hash(i, row), hash(i + 1, row), x - i));
  const finer = octaves > 1 ? noise(1.6 * x - 1.2 * z + 9, 1.2 * x + 1.6 * z, octaves - 1) : 0;
  return 2 * ease(north, south, z - k) - 1 + finer / 2;
}

/**
 * A cone with a crater and gullies, at an offset from its vent.
 * @param {number} x @param {number} z
 * @param {{radius: number, height: number, crater: number}} shape
 */
function volcano(x, z, { radius, height, crater }) {
  const distance = Math.hypot(x, z) + 1e-9;
  const out = distance / radius;
  const flank = Math.exp(-2.3 * Math.max(out, crater));
  const bowl = ease(crater * 0.9, 0, (out / crater) ** 2);
  const gullies = Math.abs(noise((4 * x) / distance + out, (4 * z) / distance + radius, 3)) - 0.5;
  return height * (flank * (1 + gullies * ease(0.02, 0.3, (out - crater) * 2)) - bowl);
}

/** Metres above the sea. @param {number} column @param {number} row */
function heightAt(column, row) {
  const x = column + 4 * noise(column / 28, row / 28, 3);
  const z = row + 4 * noise(column / 28 + 40, row / 28, 3);
  const land =
    volcano(x - 80, z - 72, { radius: 72, height: 1900, crater: 0.14 }) +
    volcano(x - 138, z - 108, { radius: 34, height: 850, crater: 0.16 }) +
    volcano(x - 160, z - 38, { radius: 16, height: 620, crater: 0.12 });
  const height = land + 22 * noise(column / 12, row / 12, 4) - 290;
  return Math.round(height < 0 ? height / 3 : height);
}

const lines = [`ncols ${COLUMNS}`, `nrows ${ROWS}`, "xllcorner -30", "yllcorner 10", "cellsize 0.0003"];
for (let row = 0; row < ROWS; row++) {
  lines.push(Array.from({ length: COLUMNS }, (_, column) => heightAt(column, row)).join(" "));
}
process.stdout.write(gzipSync(`${lines.join("\n")}\n`, { level: 9 }));

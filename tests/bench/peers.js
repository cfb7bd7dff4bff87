// For running the JavaScript peers.
import { GLTFExporter } from "three/addons/exporters/GLTFExporter.js";
import { median } from "./measure.js";

// GLTFExporter reads its blobs with a class that only browsers have.
globalThis.FileReader ??= class {
  async readAsArrayBuffer(blob) {
    this.result = await blob.arrayBuffer();
    this.onloadend();
  }
};

/** @param {import("three").Mesh} mesh @returns {Promise<ArrayBuffer>} */
export function exportGlb(mesh) {
  return new GLTFExporter().parseAsync(mesh, { binary: true });
}

/** The median of some runs, in milliseconds. @param {() => unknown} run @param {number} passes */
export async function time(run, passes) {
  const times = [];
  while (times.length < passes) {
    const start = performance.now();
    await run();
    times.push(performance.now() - start);
  }
  return median(times);
}

/** A server's flags. The peers keep this process busy for longer than a connection may idle. */
export const UNCACHED = ["--log", "off", "--cache-size", "0", "--client-timeout", "1000"];

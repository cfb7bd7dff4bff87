// What /proc says of a process.
import { readFileSync } from "node:fs";

/** @param {number} pid @param {string} name a field of /proc/PID/status */
export function statusField(pid, name) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return new RegExp(`^${name}:\\s*(\\S+)`, "m").exec(status)[1];
}

/** @param {number} pid */
export function peakResidentBytes(pid) {
  return Number(statusField(pid, "VmHWM")) * 1024;
}

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { Client } from "../http/support/client.js";
import { until } from "../http/support/process.js";
import { program, runProgram } from "../http/support/server.js";

export const build = path.dirname(program);

/** Runs a bash script that must succeed, free of the settings of the make that runs the tests. */
export function shell(script, cwd = build) {
  const { PATH, HOME } = process.env;
  const options = { cwd, env: { PATH: `${PATH}:/usr/sbin:/sbin`, HOME }, encoding: "utf8" };
  const { status, stdout, stderr } = spawnSync("bash", ["-ec", script], options);
  assert.equal(status, 0, `${script}\n${stdout}\n${stderr}`);
  return stdout;
}

export const lines = (text) => text.split("\n").filter(Boolean);

/** An installed program must serve the bytes that the build's makes. */
export async function assertServes(installed) {
  const child = spawn(installed, ["serve", "--listen=127.0.0.1:0"], { cwd: "/", env: {} });
  const closed = once(child, "close");
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  try {
    await until(() => log.includes("\n"));
    const client = new Client(/http:\S+/.exec(log)[0]);
    const { body } = await client.mesh("torus.glb");
    client.disconnect();
    assert.ok(body.equals(runProgram(["generate", "torus", "-o", "-"]).stdout));
  } finally {
    child.kill();
  }
  assert.deepEqual(await closed, [0, null]);
}

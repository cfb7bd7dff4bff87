// Cache hits under wrk, beside nginx serving the same bytes as a file.
import assert from "node:assert/strict";
import { HIT } from "../../http/support/expect.js";
import { withServer } from "../../http/support/server.js";
import { interleave, median, pinServer, requestRate } from "../measure.js";
import { withNginx } from "../nginx.js";

/**
 * nginx serves files to GET alone, so that is the peer of a POST too.
 * @param {string} name
 * @param {string | object} request
 * @param {number} connections
 * @returns {import("../run.js").Case}
 */
function hits(name, request, connections) {
  const [path, body] =
    typeof request === "string" ? [`/v1/mesh/${request}`] : ["/v1/mesh", JSON.stringify(request)];
  const run = () =>
    withServer(["--log", "off"], async (server) => {
      const bytes = (await server.mesh(request)).body;
      assert.equal((await server.mesh(request)).headers["cache-status"], HIT);
      const samples = await withNginx(bytes, async (nginx) => {
        await Promise.all([server.pid, nginx.pid].map(pinServer));
        return interleave(
          () => requestRate(server.url + path, { connections, body }),
          () => requestRate(nginx.url, { connections }),
        );
      });
      const [ours, peer] = samples.map(median);
      return [{ name, unit: "req/s", ours, peer, peerName: "nginx", atLeast: 1.3 }];
    });
  return { name, run };
}

export default [
  hits("hit, GET 2 KB", "box.glb?size=2,1,3", 32),
  hits("hit, POST 2 KB", { generator: "box", size: [2, 1, 3], format: "glb" }, 32),
  hits("hit, GET 200 KB", "plane.glb?resolution=57", 32),
  hits("hit, GET 20 MB", "plane.glb?resolution=526", 4),
];

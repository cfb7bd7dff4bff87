// --compress.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { gunzipSync } from "node:zlib";
import { assertLists, assertSameBytes, HIT, MISS } from "./support/expect.js";
import { LARGE } from "./support/requests.js";
import { serverTest } from "./support/server.js";

const accepting = (codings, more) => ({ "Accept-Encoding": codings, ...more });

/** Node 18 cannot decode zstd, and curl can. */
function throughCurl(url) {
  const flags = ["-q", "-sf", "--noproxy", "*", "--compressed", "-H", "Accept-Encoding: zstd"];
  return execFileSync("curl", [...flags, url], { maxBuffer: 1 << 24 });
}

for (const cache of ["0", "64M"]) {
  serverTest(
    `cache of ${cache}: each coding has the same content and its own ETag`,
    ["--compress", "--cache-size", cache],
    async (server) => {
      for (const request of ["box.obj", "plane.glb?resolution=150"]) {
        const path = `/v1/mesh/${request}`;
        const plain = await server.mesh(request);
        assertLists(plain, "vary", ["Accept-Encoding"]);
        const etags = [plain.headers.etag];
        for (const coding of ["gzip", "zstd"]) {
          const { headers, body } = await server.get(path, accepting(coding));
          assert.deepEqual([headers["content-encoding"], headers["cache-status"]], [coding, MISS]);
          assert.ok(body.length < plain.body.length && !etags.includes(headers.etag));
          assertSameBytes(
            coding === "gzip" ? gunzipSync(body) : throughCurl(server.url + path),
            plain.body,
          );
          const again = await server.get(path, accepting(coding));
          assert.equal(again.headers["cache-status"], cache === "0" ? MISS : HIT);
          assertSameBytes(again.body, body);
          const head = await server.request("HEAD", path, accepting(coding));
          for (const name of ["etag", "content-length", "content-encoding", "vary"])
            assert.equal(head.headers[name], headers[name]);
          const condition = { "If-None-Match": headers.etag };
          const fresh = await server.get(path, accepting(coding, condition));
          assert.deepEqual([fresh.status, fresh.headers.etag], [304, headers.etag]);
          assertLists(fresh, "vary", ["Accept-Encoding"]);
          assertSameBytes((await server.get(path, condition)).body, plain.body);
          etags.push(headers.etag);
        }
      }
    },
  );
}

serverTest("Accept-Encoding chooses the coding", ["--compress"], async (server) => {
  for (const [header, coding] of [
    ["gzip, deflate, br, zstd", "zstd"],
    ["zstd;q=0.5, GZIP", "gzip"],
    ["*", "gzip"],
    ["gzip ; q=0, *"],
    ["gzip;q=0.1, identity"],
    ["br, gzipped"],
    ["gzip;q="],
    [""],
  ]) {
    const reply = await server.post({ generator: "box" }, accepting(header));
    assert.deepEqual([reply.status, reply.headers["content-encoding"]], [200, coding], header);
  }
});

serverTest(
  "ranges, pictures and very large replies go as they are",
  ["--compress", "--max-memory", "64M"],
  async (server) => {
    for (const [request, range] of [
      ["box.glb", { Range: "bytes=0-99" }],
      ["box.png?image_size=32"],
      [LARGE],
    ]) {
      const plain = await server.mesh(request);
      const { headers, body } = await server.get(`/v1/mesh/${request}`, accepting("gzip", range));
      assert.deepEqual(
        [headers["content-encoding"], headers.etag],
        [undefined, plain.headers.etag],
      );
      assertSameBytes(body, range ? plain.body.subarray(0, 100) : plain.body);
    }
  },
);

serverTest("nothing is compressed without the flag", [], async (server) => {
  const { headers } = await server.get("/v1/mesh/box.obj", accepting("gzip"));
  assert.deepEqual([headers["content-encoding"], headers.vary], [undefined, "Origin"]);
});

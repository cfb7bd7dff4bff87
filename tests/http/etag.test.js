// ETag and If-None-Match.
import assert from "node:assert/strict";
import { assertLists, assertProblem, MISS } from "./support/expect.js";
import { serverTest, withServer } from "./support/server.js";

const request = "plane.glb?resolution=4";
const path = `/v1/mesh/${request}`;

for (const flags of [[], ["--cache-size", "0"]]) {
  serverTest(`a matching If-None-Match gets 304 [${flags}]`, flags, async (server) => {
    const { headers: whole } = await server.mesh(request);
    const { etag } = whole;
    for (const condition of [etag, `W/${etag}`, `"a", ${etag}`, `"a,b",W/${etag} , "c"`, "*"]) {
      for (const method of ["GET", "HEAD"]) {
        const reply = await server.request(method, path, { "If-None-Match": condition });
        assert.equal(reply.status, 304, condition);
        assert.equal(reply.headers.etag, etag);
        assert.equal(reply.headers["cache-control"], whole["cache-control"]);
        assert.ok([undefined, whole["content-length"]].includes(reply.headers["content-length"]));
        assertLists(reply, "vary", ["Origin"]);
      }
    }
    for (const condition of ['"other"', `${etag.slice(0, -2)}"`, `${etag.slice(0, -1)}0"`, '"*"']) {
      assert.equal((await server.get(path, { "If-None-Match": condition })).status, 200, condition);
    }
  });

  serverTest(`no byte follows a 304 [${flags}]`, flags, async (server) => {
    const { etag } = (await server.mesh(request)).headers;
    const connection = await server.connect();
    await connection.send("GET", path, { "If-None-Match": etag, Connection: "close" });
    assert.equal((await connection.readHead()).status, 304);
    assert.equal((await connection.read()).toString(), "");
  });
}

serverTest("another server honours the ETag without making the mesh", [], async (server) => {
  const { etag } = await withServer([], async (other) => (await other.mesh(request)).headers);
  assert.equal((await server.get(path, { "If-None-Match": etag })).status, 304);
  assert.equal((await server.mesh(request)).headers["cache-status"], MISS);
});

serverTest("whatever changes the bytes changes the ETag", [], async (server) => {
  const queries = [
    "",
    "size=2",
    "resolution=2",
    "layout=compact",
    "index_format=uint32",
    "space=unity",
    "buffer=0",
  ];
  const requests = ["plane.glb", "box.bin", ...queries.map((query) => `plane.bin?${query}`)];
  const etags = new Set();
  for (const each of requests) etags.add((await server.mesh(each)).headers.etag);
  assert.equal(etags.size, requests.length);
});

serverTest(
  "If-None-Match hides no invalid request, comes before Range, and is for GET",
  [],
  async (server) => {
    const headers = { "If-None-Match": (await server.mesh(request)).headers.etag };
    assert.equal((await server.get(path, { ...headers, Range: "bytes=0-3" })).status, 304);
    assert.equal((await server.post({ generator: "plane", resolution: 4 }, headers)).status, 200);
    const any = { "If-None-Match": "*" };
    assertProblem(await server.get("/v1/mesh/plane.glb?resolution=0", any), 400, "out_of_range");
    const huge = await server.get("/v1/mesh/plane.glb?resolution=16384", any);
    assertProblem(huge, 422, "output_too_large");
    assert.equal((await server.get("/v1/mesh/plane.glb?resolution=2048", any)).status, 304);
  },
);

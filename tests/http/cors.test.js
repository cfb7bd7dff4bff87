// Which pages may read replies.
import assert from "node:assert/strict";
import { assertLists } from "./support/expect.js";
import { serverTest } from "./support/server.js";

const path = "/v1/mesh/box.bin?buffer=0";
const local = "http://localhost:5173";
const granted = (reply) => reply.headers["access-control-allow-origin"];

function preflight(server, target, origin, method) {
  return server.request("OPTIONS", target, {
    Origin: origin,
    "Access-Control-Request-Method": method,
    "Access-Control-Request-Headers": "content-type, if-none-match, range",
  });
}

/** All but the first are cache hits, so one origin's grant must not stick to the entry. */
async function assertOrigins(server, allowed, refused) {
  for (const origin of [...allowed, ...refused, ...allowed]) {
    const expected = allowed.includes(origin) ? origin : undefined;
    const reply = await server.get(path, { Origin: origin });
    assert.equal(granted(reply), expected, origin);
    assertLists(reply, "vary", ["Origin"]);
    assert.equal(granted(await preflight(server, "/v1/mesh", origin, "POST")), expected, origin);
  }
  const plain = await server.get(path);
  assert.equal(granted(plain), undefined);
  assertLists(plain, "vary", ["Origin"]);
}

serverTest("by default, pages on this machine alone may read", [], (server) =>
  assertOrigins(
    server,
    [local, "http://localhost", "https://localhost:8443", "http://127.0.0.1:3000"],
    [
      "https://example.com",
      "null",
      "http://localhost.example.com",
      "http://localhost:80.example.com",
      "http://localhost@example.com",
      "http://notlocalhost",
      "http://127.0.0.1.example.com",
      "http://127.0.0.10",
    ],
  ),
);

serverTest(
  "--cors-origin replaces the default, and matches whole origins",
  ["--cors-origin", "https://a.example", "--cors-origin", "https://b.example:8443"],
  (server) =>
    assertOrigins(
      server,
      ["https://a.example", "https://b.example:8443"],
      [
        local,
        "http://a.example",
        "https://a.example.org",
        "https://a.example:1",
        "https://b.example",
      ],
    ),
);

serverTest(
  "* allows every page, and replies do not vary",
  ["--cors-origin", "*"],
  async (server) => {
    // A shared cache may hand the reply to a request with no Origin to one that has one.
    for (const headers of [{}, { Origin: "https://example.com" }]) {
      const reply = await server.get(path, headers);
      assert.equal(granted(reply), "*");
      assert.doesNotMatch(reply.headers.vary ?? "", /origin/i);
    }
  },
);

serverTest("a preflight allows the route's method and our request headers", [], async (server) => {
  for (const [target, method] of [
    ["/v1/mesh", "POST"],
    [path, "GET"],
    ["/v1/generators", "GET"],
  ]) {
    const reply = await preflight(server, target, local, method);
    assert.equal(reply.status, 204);
    assert.equal(granted(reply), local);
    assertLists(reply, "access-control-allow-methods", [method]);
    assertLists(reply, "access-control-allow-headers", ["Content-Type", "If-None-Match", "Range"]);
    assert.ok(Number(reply.headers["access-control-max-age"]) > 0);
  }
});

serverTest("a page may read our reply headers", [], async (server) => {
  assertLists(await server.get(path, { Origin: local }), "access-control-expose-headers", [
    ...["ETag", "Content-Location", "Content-Range", "Cache-Status", "Server-Timing"],
    ...["Mesh-Vertex-Count", "Mesh-Index-Count", "Mesh-Index-Format", "Mesh-Stride"],
  ]);
});

serverTest("a page may read every kind of reply", ["--max-body", "1K"], async (server) => {
  const headers = { Origin: local };
  const replies = [
    await server.get("/v1/generators", headers),
    await server.post({ generator: "box" }, headers),
    await server.get(path, { ...headers, Range: "bytes=0-3" }),
    await server.get(path, { ...headers, "If-None-Match": (await server.get(path)).headers.etag }),
    await server.post("{", headers),
    await server.get("/nowhere", headers),
    await server.post(" ".repeat(2000), headers),
  ];
  assert.deepEqual(
    replies.map((reply) => [reply.status, granted(reply)]),
    [200, 200, 206, 304, 400, 404, 413].map((status) => [status, local]),
  );
});

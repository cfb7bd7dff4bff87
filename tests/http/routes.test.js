// The catalogue, the health check, and what is not a route.
import assert from "node:assert/strict";
import { assertLists, assertProblem, jsonOf } from "./support/expect.js";
import { serverTest } from "./support/server.js";

serverTest("/healthz answers GET and HEAD", [], async (server) => {
  assert.equal((await server.get("/healthz")).status, 200);
  assert.equal((await server.request("HEAD", "/healthz")).status, 200);
});

serverTest("the catalogue describes each generator, alone as in the list", [], async (server) => {
  const reply = await server.get("/v1/generators");
  assert.equal(reply.headers["content-type"], "application/json");
  const { generators, ops } = jsonOf(reply);
  assert.ok(Array.isArray(ops));
  for (const name of ["square_grid", "plane", "box", "quads"]) {
    assert.ok(
      generators.some((entry) => entry.name === name),
      name,
    );
  }
  for (const entry of generators) {
    assert.deepEqual(Object.keys(entry), ["name", "description", "schema", "examples"]);
    assert.equal(entry.schema.type, "object");
    assert.ok(entry.examples.length > 0);
    for (const example of entry.examples) assert.equal(example.generator, entry.name);
    assert.deepEqual(jsonOf(await server.get(`/v1/generators/${entry.name}`)), entry);
  }
  assert.equal(jsonOf(await server.get("/v1/generators/SquareGrid")).name, "square_grid");
});

serverTest("an unknown generator is 404, with the nearest name", [], async (server) => {
  for (const reply of [
    await server.get("/v1/generators/plame"),
    await server.get("/v1/mesh/plame.glb"),
    await server.post({ generator: "plame" }),
  ]) {
    assert.match(assertProblem(reply, 404, "unknown_generator").detail, /plame.*plane/);
  }
});

serverTest("an unknown route is 404", [], async (server) => {
  for (const path of ["/v1", "/v2/mesh", "/v1/meshes", "/healthzz", "/healthz%00", "/v1%2Fmesh"]) {
    assertProblem(await server.get(path), 404, "unknown_route");
  }
  assertProblem(await server.request("POST", "/nowhere", {}, "{}"), 404, "unknown_route");
});

serverTest("a wrong method is 405, with those allowed", [], async (server) => {
  for (const [method, path, allowed] of [
    ["GET", "/v1/mesh", ["POST"]],
    ["PUT", "/v1/mesh", ["POST"]],
    ["POST", "/v1/mesh/box.glb", ["GET", "HEAD"]],
    ["DELETE", "/v1/generators", ["GET", "HEAD"]],
    ["POST", "/healthz", ["GET", "HEAD"]],
  ]) {
    const reply = await server.request(method, path);
    assertProblem(reply, 405, "method_not_allowed");
    assertLists(reply, "allow", allowed);
    assert.ok(!reply.headers.allow.includes(method));
  }
});

serverTest("whatever an error quotes, it stays valid JSON in the body", [], async (server) => {
  for (const odd of ["%22%5C", "%FF%FE", "a%0D%0AQuoted:%20b", "%C3%A9".repeat(400)]) {
    const key = await server.get(`/v1/mesh/box.glb?${odd}=1`);
    assert.equal(jsonOf(key).status, 400);
    const route = await server.get(`/${odd}`);
    assertProblem(route, 404, "unknown_route");
    assert.equal(key.headers.quoted ?? route.headers.quoted, undefined);
  }
});

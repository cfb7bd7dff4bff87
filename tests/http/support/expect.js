// Assertions on replies.
import assert from "node:assert/strict";

export const HIT = "meshmill; hit";
export const MISS = "meshmill; fwd=miss";
export const COLLAPSED = "meshmill; fwd=miss; collapsed";

/** Fails briefly, where deepEqual would print megabytes. */
export function assertSameBytes(actual, expected, label = "the bytes") {
  assert.equal(actual.length, expected.length, `${label}: the lengths differ`);
  if (actual.equals(expected)) return;
  assert.fail(`${label}: byte ${actual.findIndex((byte, i) => byte !== expected[i])} differs`);
}

/** The reply's JSON, which must be valid UTF-8. */
export function jsonOf(reply) {
  return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(reply.body));
}

/**
 * Fails unless the reply is a well-formed problem with this status and code.
 * @returns {{title: string, status: number, code: string, detail: string, pointer?: string}}
 */
export function assertProblem(reply, status, code) {
  assert.equal(reply.status, status, reply.body.toString("utf8", 0, 400));
  assert.equal(reply.headers["content-type"], "application/problem+json");
  assert.equal(reply.headers["cache-control"], "no-store");
  assert.equal(reply.headers.etag, undefined);
  const problem = jsonOf(reply);
  assert.deepEqual([problem.status, problem.code], [status, code], problem.detail);
  assert.ok(problem.title && problem.detail);
  return problem;
}

/** Fails unless a comma-separated header holds all these items, in any case. */
export function assertLists(reply, header, items) {
  const listed = (reply.headers[header] ?? "").toLowerCase().split(/\s*,\s*/);
  const absent = items.filter((item) => !listed.includes(item.toLowerCase()));
  assert.deepEqual(absent, [], `${header}: ${reply.headers[header]} lacks ${absent}`);
}

// A strict reader of Prometheus's text format.
import assert from "node:assert/strict";

const SAMPLE = /^(([a-z_]+)(?:\{[a-z]+="[^"\\]*"(?:,[a-z]+="[^"\\]*")*\})?) (\d[\d.e+-]*)$/;

/** @returns {Promise<Record<string, number>>} each sample's value, by its name and labels */
export async function scrape(server, headers) {
  const reply = await server.get("/metrics", headers);
  assert.match(reply.headers["content-type"], /^text\/plain; version=0\.0\.4/);
  const [preamble, ...families] = reply.body.toString().split("# HELP ");
  assert.equal(preamble, "");
  const samples = {};
  for (const family of families) {
    const [help, type, ...lines] = family.split("\n");
    const name = help.split(" ")[0];
    assert.equal(lines.pop(), "");
    assert.match(type, RegExp(`^# TYPE ${name} (counter|gauge|histogram)$`));
    assert.equal(type.endsWith("counter"), name.endsWith("_total"), name);
    const suffix = type.endsWith("histogram") ? "_(bucket|sum|count)" : "";
    for (const line of lines) {
      const [, series, metric, value] = SAMPLE.exec(line) ?? assert.fail(line);
      assert.match(metric, RegExp(`^${name}${suffix}$`));
      assert.ok(!(series in samples) && Number.isFinite(Number(value)), line);
      samples[series] = Number(value);
    }
  }
  return samples;
}

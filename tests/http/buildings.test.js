// Footprints give the same mesh whichever way they arrive.
import assert from "node:assert/strict";
import fs from "node:fs";
import { gunzipSync } from "node:zlib";
import { toQuery } from "../../src/web/client.js";
import { assetTest, upload } from "./support/assets.js";
import { assertSameBytes, jsonOf } from "./support/expect.js";
import { assertValidGltf } from "./support/gltf.js";

const TOWN = new URL("../../src/generators/samples/town.geojson.gz", import.meta.url);

assetTest("GeoJSON is the same in an upload, a body and a URL", [], async (server) => {
  const features = JSON.parse(`${gunzipSync(fs.readFileSync(TOWN))}`).features.slice(0, 3);
  features[0].properties.name = 'Saint "Ann" + 100% & é';
  const geojson = { type: "FeatureCollection", features };
  const lines = features.map((feature) => `${JSON.stringify(feature)}\r\n`);
  const asset = jsonOf(await upload(server, Buffer.from(`\ufeff${lines.join("")}`)));
  assert.deepEqual([asset.kind, asset.feature_count, asset.needs], ["geojson", 3, []]);

  const posted = await server.mesh({ generator: "buildings", geojson });
  const got = await server.mesh(`buildings.glb?${toQuery({ geojson })}`);
  const uploaded = await server.mesh(`buildings.glb?source=${asset.id}`);
  await assertValidGltf(posted.body);
  assert.equal(got.headers.etag, posted.headers.etag);
  assertSameBytes(got.body, posted.body);
  assertSameBytes(uploaded.body, posted.body);
});

import assert from "node:assert/strict";
import test from "node:test";
import { isDeepStrictEqual } from "node:util";
import { measurePins, readPins, unannounced } from "./pins.js";

for (const simd of ["on", "off"]) {
  for (const workers of [1, 4]) {
    const settings = `SIMD ${simd}, --workers ${workers}`;
    if (!settings.includes(process.env.PINS_ONLY ?? "")) continue;
    test(`the examples have their pinned bytes: ${settings}`, async () => {
      const [pinned, measured] = [readPins(), await measurePins({ workers, simd })];
      const names = [...new Set([...pinned.keys(), ...measured.keys()])];
      const wrong = names.filter((name) => !isDeepStrictEqual(pinned.get(name), measured.get(name)));
      assert.ok(!wrong.length, `changed, new or gone (if meant, make pins): ${wrong.join(" ")}`);
    });
  }
}

test("a hash may change only with its ETag, wherever its example stands", () => {
  const pin = (name, etag, hash) => new Map([[name, { etag, hash }]]);
  const pinned = pin("box.1.glb", "e", "h");
  assert.deepEqual(unannounced(pinned, pinned), []);
  assert.deepEqual(unannounced(pinned, pin("box.1.glb", "raised", "other")), []);
  assert.deepEqual(unannounced(pinned, pin("box.2.glb", "e", "other")), ["box.2.glb"]);
});

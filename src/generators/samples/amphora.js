// Prints the sample model, a hollow amphora that is one closed solid, as a gzipped GLB:
//   node amphora.js > amphora.glb.gz
// Its SHA-256 is MM_SAMPLE_AMPHORA in ../samples.h.
import { gzipSync } from "node:zlib";

const SIDES = 32;
const HANDLE_STEPS = 10;
const CREASE_COSINE = Math.cos((50 * Math.PI) / 180);

const MATERIALS = {
  clay: { baseColorFactor: [0.58, 0.17, 0.05, 1], roughnessFactor: 0.8 },
  glaze: { baseColorFactor: [0.025, 0.03, 0.045, 1], roughnessFactor: 0.35 },
};

/** Radius and height in centimetres, up the outside and down the inside, and the paint from there. */
const PROFILE = [
  [0, 0, "clay"],
  [13, 0, "glaze"],
  [13, 2.5, "glaze"],
  [9, 5, "clay"],
  [8.5, 8, "rays"],
  [17.5, 21, "clay"],
  [19.2, 24, "glaze"],
  [20.4, 26.3, "clay"],
  [24, 34, "clay"],
  [26.8, 42, "glaze"],
  [27.2, 43.5, "even"],
  [28, 48, "odd"],
  [28.2, 52.5, "even"],
  [27.6, 57, "glaze"],
  [27.2, 58.5, "clay"],
  [25.3, 63, "clay"],
  [22.4, 66.8, "clay"], // the handles' feet
  [18.8, 69.6, "tongues"],
  [12.8, 73, "glaze"],
  [10.4, 76.5, "glaze"],
  [9.6, 81, "glaze"],
  [9.8, 86, "glaze"], // the handles' heads
  [10.6, 90.4, "glaze"],
  [12.4, 94, "clay"],
  [15, 96.5, "clay"],
  [15, 100, "clay"],
  [11.5, 100, "glaze"],
  [8.2, 92, "glaze"],
  [6.8, 82, "glaze"],
  [9.5, 72, "clay"],
  [21, 63, "clay"],
  [25, 52, "clay"],
  [22, 37, "clay"],
  [14, 21, "clay"],
  [6, 11, "clay"],
  [0, 9],
];
const [FEET, HEADS] = [16, 21];

const add = (a, b, times = 1) => a.map((value, i) => value + times * b[i]);
const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const unit = (a) => a.map((value) => value / Math.hypot(...a));
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
/** On a lattice of 2^-12 m, which gzip packs well. */
const metres = (point) => point.map((value) => Math.round(value * 40.96) / 4096 + 0);

/** Handles stand on the sides 0 and SIDES / 2. */
function pointAt(ring, side) {
  const [radius, height] = PROFILE[ring];
  const angle = (2 * Math.PI * (side - 0.5)) / SIDES;
  return [radius * Math.cos(angle), height, -radius * Math.sin(angle)];
}

const triangles = [];
function addTriangle(paint, ...points) {
  const corners = points.map(metres);
  const facet = cross(add(corners[1], corners[0], -1), add(corners[2], corners[0], -1));
  if (dot(facet, facet)) triangles.push({ paint, corners, normal: unit(facet) });
}

/** Whether each of a quad's two triangles is glazed. */
function glazed(paint, side) {
  const even = side % 2 === 0;
  if (paint === "rays") return [true, false];
  if (paint === "tongues") return [false, true];
  const whole = { glaze: true, even, odd: !even }[paint];
  return [whole, whole];
}

function addQuad(paint, side, a, b, c, d) {
  const [lower, upper] = glazed(paint, side).map((is) => (is ? "glaze" : "clay"));
  // Diagonals alternate, so that two quads' halves make a point.
  addTriangle(lower, a, b, side % 2 ? d : c);
  addTriangle(upper, side % 2 ? b : a, c, d);
}

/** How many sides a handle's opening takes on each side of its middle one. */
const spreadAt = (ring) => (ring === FEET ? 0 : ring === HEADS ? 1 : -1);

for (let ring = 0; ring + 1 < PROFILE.length; ring++) {
  for (let side = 0; side < SIDES; side++) {
    if (Math.abs(((side + 1) % (SIDES / 2)) - 1) <= spreadAt(ring)) continue;
    const [a, b] = [pointAt(ring, side), pointAt(ring, side + 1)];
    const [d, c] = [pointAt(ring + 1, side), pointAt(ring + 1, side + 1)];
    addQuad(PROFILE[ring][2], side, a, b, c, d);
  }
}

/** A strap of eight edges along Bézier curves, from the opening in the neck to that in the shoulder. */
function addHandle(middle) {
  const outward = middle ? -1 : 1;
  const edges = [
    ...[-1, 0, 1, 2].map((step) => ({ step, outer: 0 })),
    ...[2, 1, 0, -1].map((step) => ({ step, outer: 1 })),
  ].map(({ step, outer }) => {
    const from = pointAt(HEADS + outer, middle + step);
    const to = pointAt(FEET + 1 - outer, middle + Number(step > 0));
    const pull = (outer ? 19 : 13.5) * outward;
    const controls = [from, add(from, [pull, 3, 0]), add(to, [pull / 2, outer ? 19 : 13, 0]), to];
    return Array.from({ length: HANDLE_STEPS + 1 }, (_, i) => {
      const [t, s] = [i / HANDLE_STEPS, 1 - i / HANDLE_STEPS];
      const weights = [s ** 3, 3 * s * s * t, 3 * s * t * t, t ** 3];
      return controls.reduce((sum, control, k) => add(sum, control, weights[k]), [0, 0, 0]);
    });
  });
  edges.forEach((edge, k) => {
    const next = edges[(k + 1) % edges.length];
    for (let i = 0; i < HANDLE_STEPS; i++)
      addQuad("glaze", 0, edge[i], next[i], next[i + 1], edge[i + 1]);
  });
}
addHandle(0);
addHandle(SIDES / 2);

/** The faces around each position, with their angles there. */
const fans = new Map();
for (const { corners, normal } of triangles) {
  corners.forEach((corner, i) => {
    const [u, v] = [1, 2].map((k) => unit(add(corners[(i + k) % 3], corner, -1)));
    const fan = fans.get(String(corner)) ?? [];
    fans.set(String(corner), [...fan, { normal, angle: Math.acos(dot(u, v)) }]);
  });
}

function normalAt(corner, own) {
  const alike = fans.get(String(corner)).filter(({ normal }) => dot(normal, own) > CREASE_COSINE);
  return unit(alike.reduce((sum, { normal, angle }) => add(sum, normal, angle), [0, 0, 0]));
}

const gltf = { asset: { version: "2.0" }, accessors: [], bufferViews: [], materials: [] };
let binary = Buffer.alloc(0);
function accessor(array, type, more) {
  const [byteOffset, byteLength] = [binary.length, array.byteLength];
  binary = Buffer.concat([binary, Buffer.from(array.buffer), Buffer.alloc(-byteLength & 3)]);
  return (
    gltf.accessors.push({
      bufferView: gltf.bufferViews.push({ buffer: 0, byteOffset, byteLength }) - 1,
      componentType: type === "VEC3" ? 5126 : 5123,
      count: array.length / (type === "VEC3" ? 3 : 1),
      type,
      ...more,
    }) - 1
  );
}

const primitives = Object.entries(MATERIALS).map(([name, look]) => {
  const numbers = new Map();
  const [positions, normals, indices] = [[], [], []];
  for (const { corners, normal: own } of triangles.filter(({ paint }) => paint === name)) {
    for (const corner of corners) {
      const normal = normalAt(corner, own).map((value) => Math.round(value * 4096) / 4096 + 0);
      const key = String([corner, normal]);
      if (!numbers.has(key)) {
        numbers.set(key, positions.push(corner) - 1);
        normals.push(normal);
      }
      indices.push(numbers.get(key));
    }
  }
  const [min, max] = [Math.min, Math.max].map((pick) =>
    [0, 1, 2].map((axis) => pick(...positions.map((position) => position[axis]))),
  );
  return {
    attributes: {
      POSITION: accessor(Float32Array.from(positions.flat()), "VEC3", { min, max }),
      NORMAL: accessor(Float32Array.from(normals.flat()), "VEC3"),
    },
    indices: accessor(Uint16Array.from(indices), "SCALAR"),
    material:
      gltf.materials.push({ name, pbrMetallicRoughness: { ...look, metallicFactor: 0 } }) - 1,
  };
});

const text = JSON.stringify({
  ...gltf,
  scene: 0,
  scenes: [{ nodes: [0] }],
  nodes: [{ mesh: 0 }],
  meshes: [{ primitives }],
  buffers: [{ byteLength: binary.length }],
});
const json = Buffer.from(text + " ".repeat(-text.length & 3));
const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const glb = Buffer.concat([
  Buffer.from("glTF"),
  words(2, 28 + json.length + binary.length, json.length),
  Buffer.from("JSON"),
  json,
  words(binary.length),
  Buffer.from("BIN\0"),
  binary,
]);
process.stdout.write(gzipSync(glb, { level: 9 }));

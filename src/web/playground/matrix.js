// The little linear algebra that the viewer needs. Matrices are column-major, as WebGL's.

/** @typedef {number[]} Vector */

/** a + b * scale @type {(a: Vector, b: Vector, scale?: number) => Vector} */
export const add = (a, b, scale = 1) => a.map((value, i) => value + b[i] * scale);

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** The right, up and backward axes of a viewer at these angles, in radians. @param {number} azimuth @param {number} elevation */
export function axesAt(azimuth, elevation) {
  const [sin, cos, rise, run] = [
    Math.sin(azimuth),
    Math.cos(azimuth),
    Math.sin(elevation),
    Math.cos(elevation),
  ];
  return {
    right: [cos, 0, -sin],
    up: [-sin * rise, run, -cos * rise],
    back: [sin * run, rise, cos * run],
  };
}

/**
 * From the world to clip space, for a viewer with these axes at `eye`.
 * @param {ReturnType<axesAt>} axes
 * @param {Vector} eye
 * @param {{x: number, y: number, z: number, shift: number, perspective: boolean}} lens scales, and z's offset
 */
export function projection({ right, up, back }, eye, { x, y, z, shift, perspective }) {
  /** @type {(axis: Vector, scale: number, offset?: number) => Vector} */
  const row = (axis, scale, offset = 0) => [
    ...axis.map((value) => value * scale),
    offset - dot(axis, eye) * scale,
  ];
  const rows = [
    row(right, x),
    row(up, y),
    row(back, z, shift),
    perspective ? row(back, -1) : [0, 0, 0, 1],
  ];
  return [0, 1, 2, 3].flatMap((column) => rows.map((values) => values[column]));
}

/**
 * @param {ReturnType<axesAt>} axes
 * @param {Vector} eye
 * @param {{focalLength: number, aspect: number, near: number, far: number}} lens
 */
export const perspective = (axes, eye, { focalLength, aspect, near, far }) =>
  projection(axes, eye, {
    x: focalLength / aspect,
    y: focalLength,
    z: (far + near) / (near - far),
    shift: (2 * far * near) / (near - far),
    perspective: true,
  });

/** The six planes of a projection's frustum, facing in. @param {number[]} matrix */
export function planesOf(matrix) {
  const row = (/** @type {number} */ number) => matrix.filter((_, at) => at % 4 === number);
  return [0, 1, 2].flatMap((axis) => [1, -1].map((side) => add(row(3), row(axis), side)));
}

// An orbiting camera, steered by mouse, touch and keys. The viewer scales the mesh to the unit sphere.
import { add, axesAt, dot, projection } from "./matrix.js";

const FOCAL_LENGTH = 1 / Math.tan((17 * Math.PI) / 180);
const RADIANS_PER_PIXEL = 0.007;

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Camera {
  #azimuth = 0.52;
  #elevation = 0.5;
  #distance = 4;
  #target = [0, 0, 0];
  /** @type {Map<number, {x: number, y: number}>} */
  #pointers = new Map();
  #canvas;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{moved: () => void, frame: () => void}} viewer
   */
  constructor(canvas, { moved, frame }) {
    this.#canvas = canvas;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, { x: event.x, y: event.y });
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#pointers.delete(event.pointerId);
    canvas.onpointermove = (event) => this.#drag(event) && moved();
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.ondblclick = frame;
    canvas.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        // Ctrl marks a touchpad's pinch, which comes in small steps.
        this.#zoom(
          Math.exp(event.deltaY * (event.deltaMode ? 0.04 : event.ctrlKey ? 0.01 : 0.0012)),
        );
        moved();
      },
      { passive: false },
    );
    canvas.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key.toLowerCase() === "f") frame();
      else if (!this.#press(event)) return;
      event.preventDefault();
      moved();
    };
  }

  get #axes() {
    return axesAt(this.#azimuth, this.#elevation);
  }

  get #aspect() {
    return this.#canvas.clientWidth / this.#canvas.clientHeight || 1;
  }

  /** @param {number} x @param {number} y in pixels */
  #orbit(x, y) {
    this.#azimuth -= x * RADIANS_PER_PIXEL;
    this.#elevation = clamp(this.#elevation + y * RADIANS_PER_PIXEL, -Math.PI / 2, Math.PI / 2);
  }

  /** @param {number} x @param {number} y in pixels */
  #pan(x, y) {
    const perPixel = (2 * this.#distance) / FOCAL_LENGTH / this.#canvas.clientHeight;
    this.#target = add(
      add(this.#target, this.#axes.right, -x * perPixel),
      this.#axes.up,
      y * perPixel,
    );
  }

  /** @param {number} factor */
  #zoom(factor) {
    this.#distance = clamp(this.#distance * factor, 0.01, 100);
  }

  /** @param {PointerEvent} event */
  #drag({ pointerId, x, y, buttons, shiftKey }) {
    const from = this.#pointers.get(pointerId);
    if (!from) return false;
    const other = [...this.#pointers.values()].find((pointer) => pointer !== from);
    if (other) {
      this.#zoom(
        (Math.hypot(from.x - other.x, from.y - other.y) + 1) /
          (Math.hypot(x - other.x, y - other.y) + 1),
      );
      this.#pan((x - from.x) / 2, (y - from.y) / 2);
    } else if (shiftKey || buttons > 1) {
      this.#pan(x - from.x, y - from.y);
    } else {
      this.#orbit(x - from.x, y - from.y);
    }
    this.#pointers.set(pointerId, { x, y });
    return true;
  }

  /** @param {KeyboardEvent} event */
  #press({ key, shiftKey }) {
    const step = {
      ArrowLeft: [-20, 0],
      ArrowRight: [20, 0],
      ArrowUp: [0, -20],
      ArrowDown: [0, 20],
    }[key];
    const factor = { "+": 0.85, "=": 0.85, "-": 1 / 0.85 }[key];
    if (factor) this.#zoom(factor);
    else if (step && shiftKey) this.#pan(step[0], step[1]);
    else if (step) this.#orbit(step[0], step[1]);
    return Boolean(step ?? factor);
  }

  /** Stands back until a box about the origin fits. @param {number[]} half its half sizes */
  frame(half) {
    const { right, up, back } = this.#axes;
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) =>
      half.map((size, axis) => ((bits >> axis) & 1 ? size : -size)),
    );
    const needed = corners.map((corner) => {
      const across = Math.max(
        Math.abs(dot(corner, right)) / this.#aspect,
        Math.abs(dot(corner, up)) * 1.1,
      );
      return dot(corner, back) + across * FOCAL_LENGTH * 1.04;
    });
    this.#target = [0, 0, 0];
    this.#distance = Math.max(...needed, 1.2);
  }

  view() {
    const eye = add(this.#target, this.#axes.back, this.#distance);
    const near = this.#distance / 50;
    const far = this.#distance + Math.hypot(...this.#target) + 20;
    const lens = {
      x: FOCAL_LENGTH / this.#aspect,
      y: FOCAL_LENGTH,
      z: (far + near) / (near - far),
      shift: (2 * far * near) / (near - far),
      perspective: true,
    };
    return { eye, matrix: projection(this.#axes, eye, lens), azimuth: this.#azimuth };
  }
}

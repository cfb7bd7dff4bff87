// The canvas: one mesh on a stage of radius 1, redrawn only when something changes.
import { Camera } from "./camera.js";
import { GpuMesh } from "./gpu_mesh.js";
import { add } from "./matrix.js";
import { Renderer } from "./renderer.js";

/** @typedef {import("../client.js").Mesh} Mesh */

export class Viewer {
  mode = "lit";
  /** How far the pieces stand apart, from 0 to 1. */
  spread = 0;
  /** @type {Set<string>} */
  hiddenParts = new Set();

  /** @type {GpuMesh | undefined} */
  #gpu;
  /** The mesh's box, and the point and length of it that the stage's origin and unit stand for. */
  #box = { centre: [0, 0, 0], half: [1, 1, 1] };
  #stage = { centre: [0, 0, 0], unit: 1 };
  #pending = false;
  #canvas;
  #gl;
  #renderer;
  #camera;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#gl = canvas.getContext("webgl2");
    this.#renderer = this.#gl && new Renderer(this.#gl);
    this.#camera = new Camera(canvas, { moved: () => this.redraw(), frame: () => this.frame() });
    new ResizeObserver(() => this.redraw()).observe(canvas);
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      if (!this.#gl) return;
      this.#renderer = new Renderer(this.#gl);
      this.#gpu &&= new GpuMesh(this.#gl, this.#gpu.mesh);
      this.redraw();
    });
  }

  /**
   * The camera stays put while a mesh is edited, so that a change of size shows, until the mesh
   * outgrows the view or shrinks within it.
   * @param {Mesh} mesh
   * @param {boolean} isNewSubject
   * @returns {string} why nothing is drawn, if so
   */
  show(mesh, isNewSubject) {
    if (!this.#gl)
      return "This browser has no WebGL2, so the mesh cannot be drawn here. Downloads still work.";
    const { bounds, vertex_buffers: buffers, index_count: count } = mesh.descriptor;
    if (!buffers.some(({ attributes }) => attributes.some(({ name }) => name === "position"))) {
      return "This layout has no position, so the picture is of the last one that had.";
    }
    const gpu = new GpuMesh(this.#gl, mesh);
    this.#gpu?.dispose();
    this.#gpu = gpu;
    const [low, high] = [bounds.min, bounds.max].map((corner) => gpu.turned(corner));
    this.#box = {
      centre: add(low, high).map((sum) => sum / 2),
      half: add(high, low, -1).map((side) => Math.abs(side) / 2),
    };
    const radius = Math.hypot(...this.#box.half) / this.#stage.unit;
    const drift = Math.hypot(...add(this.#box.centre, this.#stage.centre, -1)) / this.#stage.unit;
    if (isNewSubject || radius + drift > 1.5 || radius < 0.4) this.frame();
    this.redraw();
    return count ? "" : "This mesh is empty.";
  }

  get #spread() {
    return (this.#gpu?.mesh.descriptor.pieces.length ?? 0) > 1 ? this.spread : 0;
  }

  frame() {
    const { centre, half } = this.#box;
    const unit = Math.hypot(...half) || 1;
    this.#stage = { centre, unit };
    this.#camera.frame(half.map((size) => (size / unit) * (1 + this.#spread)));
    this.redraw();
  }

  redraw() {
    if (this.#pending) return;
    this.#pending = true;
    requestAnimationFrame(() => {
      this.#pending = false;
      this.#draw();
    });
  }

  #draw() {
    const gpu = this.#gpu;
    if (!gpu || !this.#renderer) return;
    const canvas = this.#canvas;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) =>
      Math.round(size * Math.min(devicePixelRatio, 2)),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });

    const { parts, pieces } = gpu.mesh.descriptor;
    const { centre, unit } = this.#stage;
    const spread = this.#spread;
    const shift = add(gpu.turned(gpu.decode.offset), centre, -1);
    const placed = parts
      .filter(({ name }) => !this.hiddenParts.has(name))
      .map((part) => {
        const outward = add(gpu.turned(pieces[part.piece].pivot), this.#box.centre, -1);
        return {
          gpu,
          part,
          place: [...add(shift, outward, spread), gpu.decode.scale].map((value) => value / unit),
        };
      });
    const cell = 10 ** Math.floor(Math.log10(unit / 1.5));
    const cellSize = cell * (unit / cell > 7.5 ? 2.5 : 1) * (unit / cell < 3 ? 0.5 : 1);
    this.#renderer.draw({
      parts: placed,
      mode: this.mode,
      view: this.#camera.view(),
      reach:
        (Math.hypot(...this.#box.half) * (1 + spread) +
          Math.hypot(...add(this.#box.centre, centre, -1))) /
          unit +
        0.02,
      floor: (this.#box.centre[1] - this.#box.half[1] * (1 + spread) - centre[1]) / unit - 0.003,
      grid: [...centre, unit].map((value) => value / cellSize),
    });
  }
}

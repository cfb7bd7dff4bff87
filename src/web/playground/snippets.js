// Code that fetches a request. Users' text is quoted for each language.
import { meshUrl } from "../client.js";
import { inline } from "./request.js";

/**
 * @typedef {import("./request.js").MeshRequest} MeshRequest
 * @typedef {{glb: MeshRequest, raw: MeshRequest, needsToken: boolean}} Subject `raw` is for `bin`
 * @typedef {(subject: Subject) => {code: string, note?: string}} Snippet
 */

const LONGEST_URL = 2000;
const root = new URL("..", import.meta.url).href;

/** @param {string} text */
const forShell = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @param {string} text */
const forAttribute = (text) =>
  text
    .replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replaceAll("&#38;", "&amp;");

/** Safe inside a <script> too. @param {unknown} value */
const forScript = (value) => inline(value).replaceAll("<", "\\u003c");

/** @param {Subject} subject */
function noteOnUrl({ glb, needsToken }) {
  if (needsToken)
    return "This server wants a token, which a bare URL cannot carry. `meshmill sign` makes a URL that needs none.";
  return meshUrl(glb).length > LONGEST_URL
    ? "Some proxies refuse a URL this long; curl and three.js send the request as a body."
    : "";
}

/** @type {Snippet} */
function curl({ glb, raw, needsToken }) {
  // glTF has one space, so a request for another means the raw buffers.
  const request = "space" in raw ? raw : glb;
  const url = meshUrl(request);
  const lines = [
    `curl --fail-with-body -o ${forShell(`${request.generator}.${request.format}`)}`,
    ...(needsToken ? ['-H "Authorization: Bearer $MESHMILL_TOKEN"'] : []),
    url.length <= LONGEST_URL
      ? forShell(url)
      : `${forShell(`${root}v1/mesh`)} -d ${forShell(JSON.stringify(request))}`,
  ];
  return { code: lines.join(" \\\n  ") };
}

/** @type {Snippet} */
function three({ raw, needsToken }) {
  const request = Object.fromEntries(
    Object.entries({ ...raw, space: "opengl" }).filter(([key]) => key !== "format"),
  );
  const code = `import * as THREE from "three";
import { fetchMesh, toThreeGeometry } from ${forScript(`${root}client.js`)};

const mesh = await fetchMesh(${forScript(request)}${needsToken ? ", { token }" : ""});
const geometry = toThreeGeometry(mesh, THREE);
const materials = mesh.descriptor.parts.map(({ material: { color = [0.5, 0.5, 0.5, 1] } = {} }) =>
  new THREE.MeshStandardMaterial({
    color: new THREE.Color().fromArray(color),
    opacity: color[3],
    transparent: color[3] < 1,
    vertexColors: geometry.hasAttribute("color"),
  }));
const object = new THREE.Mesh(geometry, materials);
object.position.fromArray(mesh.descriptor.origin);
scene.add(object);`;
  return { code, note: "A page that is not on localhost needs the server's --cors-origin." };
}

/** @type {Record<string, {label: string, write: Snippet}>} */
export const snippets = {
  url: {
    label: "URL",
    write: (subject) => ({ code: meshUrl(subject.glb), note: noteOnUrl(subject) }),
  },
  curl: { label: "curl", write: curl },
  three: { label: "three.js", write: three },
  "model-viewer": {
    label: "<model-viewer>",
    write: (subject) => ({
      code: `<model-viewer src="${forAttribute(meshUrl(subject.glb))}" alt="${forAttribute(subject.glb.generator)}" camera-controls></model-viewer>`,
      note: noteOnUrl(subject) || "The page must load the @google/model-viewer module.",
    }),
  },
};

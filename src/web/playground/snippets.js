// Code that fetches a request. Users' text is quoted for each language.
import { LONGEST_URL, meshUrl } from "../client.js";
import { fileName, inline } from "./request.js";

/**
 * @typedef {import("./request.js").MeshRequest} MeshRequest
 * @typedef {(request: MeshRequest, needsToken: boolean) => {code: string, note?: string}} Snippet
 */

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

/** @param {MeshRequest} request @param {boolean} needsToken */
function noteOnUrl(request, needsToken) {
  if (needsToken)
    return "This server wants a token, which a bare URL cannot carry. `meshmill sign` makes a URL that needs none.";
  return meshUrl(request).length > LONGEST_URL
    ? "Some proxies refuse a URL this long; curl and three.js send the request as a body."
    : "";
}

/** @type {Snippet} */
function curl(request, needsToken) {
  const url = meshUrl(request);
  const lines = [
    `curl --fail-with-body -o ${forShell(fileName(request))}`,
    ...(needsToken ? ['-H "Authorization: Bearer $MESHMILL_TOKEN"'] : []),
    url.length <= LONGEST_URL
      ? forShell(url)
      : `${forShell(`${root}v1/mesh`)} -d ${forShell(JSON.stringify(request))}`,
  ];
  return { code: lines.join(" \\\n  ") };
}

/** @type {Snippet} */
function three(raw, needsToken) {
  const request = Object.fromEntries(
    Object.entries({ ...raw, space: "opengl" }).filter(
      ([key]) => !["format", "buffer"].includes(key),
    ),
  );
  const code = `import * as THREE from "three";
import { fetchMesh, materialOf, toThreeGeometry } from ${forScript(`${root}client.js`)};

const mesh = await fetchMesh(${forScript(request)}${needsToken ? ", { token }" : ""});
const geometry = toThreeGeometry(mesh, THREE);
const materials = mesh.descriptor.parts.map(materialOf).map(({ color, roughness, metallic }) =>
  new THREE.MeshStandardMaterial({
    color: new THREE.Color().fromArray(color),
    opacity: color[3],
    transparent: color[3] < 1,
    roughness,
    metalness: metallic,
    vertexColors: geometry.hasAttribute("color"),
    flatShading: !geometry.hasAttribute("normal"),
  }));
const object = new THREE.Mesh(geometry, materials);
object.position.fromArray(mesh.descriptor.origin);
scene.add(object);`;
  const given = needsToken ? "`scene` and `token` are yours" : "`scene` is yours";
  return {
    code,
    note: `${given}. A page that is not on localhost needs the server's --cors-origin.`,
  };
}

/** @type {Record<string, {label: string, format?: string, write: Snippet}>} */
export const snippets = {
  url: {
    label: "URL",
    write: (request, needsToken) => ({
      code: meshUrl(request),
      note: noteOnUrl(request, needsToken),
    }),
  },
  curl: { label: "curl", write: curl },
  three: { label: "three.js", format: "bin", write: three },
  "model-viewer": {
    label: "<model-viewer>",
    format: "glb",
    write: (request, needsToken) => ({
      code: `<model-viewer src="${forAttribute(meshUrl(request))}" alt="${forAttribute(String(request.generator))}" camera-controls></model-viewer>`,
      note: noteOnUrl(request, needsToken) || "The page must load the @google/model-viewer module.",
    }),
  },
};

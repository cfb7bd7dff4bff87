// The playground: one request, shown by the panel, the page's URL and the viewer, and changed by any of them.
import { fetchMesh, fetchReply, MeshmillError, meshUrl } from "../client.js";
import { askForToken, setUpTheme, setUpToken, token } from "./chrome.js";
import { find, messageOf, say, segments } from "./dom.js";
import { setUpExports } from "./exports.js";
import { Gallery } from "./gallery.js";
import { Panel } from "./panel.js";
import { showBytes, showFacts, showParts } from "./readouts.js";
import { entryNamed, formatOf, fromFragment, inFormat, respelt, toFragment } from "./request.js";
import { MODES } from "./shaders.js";
import { Viewer } from "./viewer.js";

/** @typedef {import("./request.js").MeshRequest} MeshRequest */

const FIRST_SIGHTS = ["terrain", "torus"];
const MILLISECONDS = {
  beforeProgress: 200,
  // While a slider is dragged, a fetch gets this long to finish before a newer one aborts it.
  beforeAborting: 120,
  betweenUrls: 150, // Safari throws if history changes much faster
};

const notice = find("notice");
const progress = find("progress", HTMLProgressElement);
const canvas = find("view", HTMLCanvasElement);
const viewer = new Viewer(canvas);

/** @param {string | MeshRequest} wanted */
const fetchWithToken = (wanted) => fetchReply(wanted, { token: token.get() });

class Playground {
  /** @type {MeshRequest} */
  #request = { generator: "" };
  /** @type {{controller: AbortController, began: number} | undefined} */
  #inFlight;
  #isNewSubject = true;
  #isStale = false;
  #loadTimer = 0;
  #urlTimer = 0;
  #catalogue;
  #panel;
  #gallery;
  #checkMode;

  /** @param {import("./request.js").Catalogue} catalogue */
  constructor(catalogue) {
    this.#catalogue = catalogue;
    this.#panel = new Panel(catalogue, (request, isNewSubject) =>
      this.#change(request, isNewSubject),
    );
    this.#gallery = new Gallery(catalogue.generators, ({ examples }) =>
      this.#change(examples[0], true),
    );
    this.#checkMode = segments(find("modes"), MODES, (mode) => {
      viewer.mode = mode;
      viewer.redraw();
      this.#writeUrl();
    });
    setUpExports({
      formats: catalogue.generators[0].schema.properties.format.enum,
      requestFor: (format) => this.#requestFor(format),
      fetchReply: fetchWithToken,
      needsToken: () => Boolean(token.get()),
    });
    addEventListener("popstate", () => this.open());
  }

  /** Shows what the page's URL says. */
  open() {
    const { generators } = this.#catalogue;
    const { request, mode } = fromFragment(location.hash);
    const first =
      FIRST_SIGHTS.map((name) => entryNamed(generators, name)).find(Boolean) ?? generators[0];
    viewer.mode = Object.hasOwn(MODES, mode) ? mode : "lit";
    this.#checkMode(viewer.mode);
    this.#isNewSubject = true;
    this.#change(request ?? first.examples[0]);
  }

  /** @param {string} [format] */
  #requestFor(format = formatOf(this.#request)) {
    return inFormat(
      this.#request,
      format,
      entryNamed(this.#catalogue.generators, this.#request.generator)?.schema,
    );
  }

  /** @param {MeshRequest} request @param {boolean} [isNewSubject] whether it deserves a step in the history */
  #change(request, isNewSubject = false) {
    if (isNewSubject) this.#addToHistory(request);
    this.#isNewSubject ||= isNewSubject || request.generator !== this.#request.generator;
    this.#request = respelt(
      request,
      entryNamed(this.#catalogue.generators, request.generator)?.schema,
    );
    this.#panel.show(this.#request);
    this.#gallery.select(request.generator);
    find("url", HTMLInputElement).value = meshUrl(this.#requestFor());
    document.title = `${request.generator} · meshmill`;
    this.#writeUrl();
    this.#isStale = true;
    canvas.ariaBusy = "true";
    const wait = this.#inFlight
      ? this.#inFlight.began + MILLISECONDS.beforeAborting - performance.now()
      : 0;
    clearTimeout(this.#loadTimer);
    this.#loadTimer = window.setTimeout(() => this.#load(), wait);
  }

  /** @param {MeshRequest} next */
  #addToHistory(next) {
    const [from, to] = [this.#request, next].map((request) => toFragment(request, viewer.mode));
    history.replaceState(null, "", from); // the latest edit may not have been written yet
    if (to !== from) history.pushState(null, "", to);
  }

  #writeUrl() {
    clearTimeout(this.#urlTimer);
    this.#urlTimer = window.setTimeout(
      () => history.replaceState(null, "", toFragment(this.#request, viewer.mode)),
      MILLISECONDS.betweenUrls,
    );
  }

  async #load() {
    clearTimeout(this.#loadTimer);
    this.#inFlight?.controller.abort();
    const flight = (this.#inFlight = {
      controller: new AbortController(),
      began: performance.now(),
    });
    const { signal } = flight.controller;
    const isNewSubject = this.#isNewSubject;
    const timer = setTimeout(() => (progress.hidden = false), MILLISECONDS.beforeProgress);
    this.#isStale = false;
    progress.removeAttribute("value");
    try {
      const mesh = await fetchMesh(
        { ...this.#requestFor("bin"), buffer: undefined },
        {
          token: token.get(),
          signal,
          cache: "no-store", // so that the figures shown are the server's, for this fetch
          onProgress: ({ loaded, total }) => total && (progress.value = loaded / total),
        },
      );
      this.#show(mesh, isNewSubject, performance.now() - flight.began);
    } catch (error) {
      if (!signal.aborted && !this.#isStale) this.#report(error);
    }
    clearTimeout(timer);
    if (this.#inFlight === flight) this.#settle();
  }

  #settle() {
    this.#inFlight = undefined;
    if (this.#isStale) {
      this.#load();
      return;
    }
    progress.hidden = true;
    canvas.ariaBusy = "false";
    this.#gallery.loadPictures(fetchWithToken);
  }

  /** @param {import("../client.js").Mesh} mesh @param {boolean} isNewSubject @param {number} milliseconds */
  #show(mesh, isNewSubject, milliseconds) {
    if (!this.#isStale) this.#isNewSubject = false;
    this.#panel.blame();
    say(notice, viewer.show(mesh, isNewSubject));
    showFacts(mesh, milliseconds);
    showParts(mesh, viewer);
    showBytes(mesh);
  }

  /** The last good mesh stays. @param {unknown} error */
  #report(error) {
    const problem = error instanceof MeshmillError && error.status !== 401 ? error : undefined;
    if (this.#panel.blame(problem?.pointer, problem?.detail)) say(notice);
    else report(error);
  }
}

/** @param {unknown} error */
function report(error) {
  if (error instanceof MeshmillError && error.status === 401)
    askForToken(token.get() ? "It did not accept that one." : "");
  say(
    notice,
    error instanceof TypeError
      ? `The server cannot be reached: ${error.message}`
      : messageOf(error),
  );
}

/** @type {Playground | undefined} */
let playground;

async function start() {
  try {
    const catalogue = playground ? undefined : await (await fetchWithToken("v1/generators")).json();
    (playground ??= new Playground(catalogue)).open();
  } catch (error) {
    report(error);
  }
}

setUpTheme();
setUpToken(start);
find("frame").onclick = () => viewer.frame();
find("url").onfocus = () => find("url", HTMLInputElement).select();
// Following the link would replace the fragment, which holds the request.
find("skip").onclick = (event) => {
  event.preventDefault();
  find("panel").focus();
};
await start();

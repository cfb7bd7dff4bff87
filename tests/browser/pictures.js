// Remakes the pictures in docs/images: a screenshot, and each generator's and op's first example.
import { fileURLToPath } from "node:url";
import { entryNamed, inFormat } from "../../src/web/playground/request.js";
import { jsonOf } from "../http/support/expect.js";
import { withServer } from "../http/support/server.js";
import { launch, pictureOf, withPage } from "./support/browser.js";

const WIDTH = 1280;
const pathOf = (name) => fileURLToPath(new URL(`../../docs/images/${name}.png`, import.meta.url));

async function playground(page, server, { generators }) {
  await page.goto(server.url);
  await page
    .locator("#gallery img")
    .nth(generators.length - 1)
    .waitFor();
  await page.locator("#url").evaluate((url) => (url.value = url.value.replace(/:\d+/, ":8080")));
  // A flat backdrop takes a fraction of the bytes of a dithered gradient.
  await page.locator("main").evaluate(({ style }) => (style.background = "var(--stage-centre)"));
  await pictureOf(page);
  await page.screenshot({ path: pathOf("playground") });
}

/** @param {"generators" | "ops"} kind */
async function gallery(page, server, catalogue, kind) {
  // More entries get smaller pictures, so that the file keeps its size.
  const columns = Math.ceil(Math.sqrt(catalogue[kind].length * 2));
  const width = Math.floor(WIDTH / columns) - 16;
  const figures = catalogue[kind].map(({ name, examples }) => {
    const { schema } = entryNamed(catalogue.generators, examples[0].generator);
    const look = {
      image_size: [width, Math.round(width * 0.8)],
      view: [30, 32],
      wireframe: !schema.properties.seed,
    };
    return { name, request: { ...inFormat(examples[0], "png", schema), ...look } };
  });
  const cells = await Promise.all(
    figures.map(async ({ name, request }) => {
      const { status, body } = await server.post(request);
      if (status !== 200) throw new Error(`${name}: ${body}`);
      return `<div><img src="data:image/png;base64,${body.toString("base64")}"><br>${name}</div>`;
    }),
  );
  await page.setContent(`<!doctype html><body style="display: grid; grid-template-columns: repeat(${columns}, 1fr);
    gap: 14px 0; margin: 0; padding: 16px; background: #f8fafd; color: #1b2230; text-align: center;
    font: 15px system-ui, sans-serif">${cells.join("")}`);
  await page.locator("body").screenshot({ path: pathOf(kind === "ops" ? "ops" : "gallery") });
}

const browser = await launch();
try {
  await withServer([], async (server) => {
    const catalogue = jsonOf(await server.get("/v1/generators"));
    for (const [take, colorScheme, kind] of [
      [playground, "dark"],
      [gallery, "light", "generators"],
      [gallery, "light", "ops"],
    ]) {
      const options = { viewport: { width: WIDTH, height: 760 }, colorScheme };
      await withPage(browser, options, (page) => take(page, server, catalogue, kind));
    }
  });
} finally {
  await browser.close();
}

// Lints the served /v1/openapi.json with Redocly's rules. Its library, unlike its command, has no
// telemetry and no check for updates.
import { createConfig, lintFromString } from "@redocly/openapi-core";
import { withServer } from "./support/server.js";

const config = await createConfig({
  extends: ["recommended-strict"],
  rules: {
    "info-license": "off",
    "info-license-strict": "off",
    // /healthz has none.
    "operation-4xx-response": "off",
    // Every error status has a reply, even those that no operation lists, such as 405.
    "no-unused-components": "off",
  },
});
const { body } = await withServer([], (server) => server.get("/v1/openapi.json"));
const problems = await lintFromString({ source: `${body}`, absoluteRef: "openapi.json", config });
for (const { location, message, ruleId } of problems) {
  console.error(`${location[0].pointer}: ${message} (${ruleId})`);
}
process.exitCode = problems.length ? 1 : 0;

// Fails, saying why, on a Node.js too old for the tests. Written so that old ones can run it.
const least = require("../../../package.json").engines.node.replace(">=", "");

if (process.versions.node.localeCompare(least, "en", { numeric: true }) < 0) {
  console.error(`the tests need Node.js ${least} or later, and this is ${process.versions.node}`);
  process.exitCode = 1;
}

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022 },
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { ignores: ["src/web/**"], languageOptions: { globals: globals.nodeBuiltin } },
  // Browser tests hold functions that run in the page.
  {
    files: ["src/web/playground/**", "tests/browser/**"],
    languageOptions: { globals: globals.browser },
  },
  { files: ["src/web/client.js"], languageOptions: { globals: globals["shared-node-browser"] } },
  { files: ["**/*.cjs"], languageOptions: { globals: globals.commonjs } },
];

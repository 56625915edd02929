import js from "@eslint/js";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-undef": "off" } }, // tsc checks names.
  {
    files: ["page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      // Names from traces must never be parsed as HTML.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];

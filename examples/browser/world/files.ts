/** The world's files as text, by their names in this folder. Vite swaps this module when one of them is saved. */
export default import.meta.glob<string>(["./*.{lua,tmj}", "!./*_test.lua"], {
  query: "?raw",
  import: "default",
  eager: true,
});

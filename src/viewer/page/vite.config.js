// One flat folder of files, none of them inlined, so that the server's content policy can allow only its own.
export default {
  logLevel: "warn",
  build: {
    outDir: "../../../dist/viewer/page",
    emptyOutDir: true,
    assetsDir: "",
    assetsInlineLimit: 0,
    modulePreload: false,
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    license: { fileName: "LICENSES.md" },
  },
};

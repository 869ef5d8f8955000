export default {
  // For src/host.ts: the first lets a worker fetch a model's client only when it needs one, and the second has the
  // development server find a worker's imports before the page asks for them.
  worker: { format: "es" },
  optimizeDeps: { entries: ["index.html", "src/host.ts"] },
  // The page's calls on a model go to proxy.mjs.
  server: { proxy: { "/v1": process.env.PROXY_URL ?? "http://127.0.0.1:8787" } },
};

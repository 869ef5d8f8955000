// Moonvale needs no settings. This passes the page's calls on a model to proxy.mjs.
export default { server: { proxy: { "/v1": process.env.PROXY_URL ?? "http://127.0.0.1:8787" } } };

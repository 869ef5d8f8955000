/**
 * Node's own `fetch` gives up after 300 s of silence, whatever its signal allows, and a slow model can take longer.
 * This one waits for the signal alone. It keeps any proxy that the program has set.
 */
export const patientFetch: typeof fetch = async (url, init) => {
  const undici = await import("undici");
  const dispatcher = undici
    .getGlobalDispatcher()
    .compose((dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler));
  return (undici.fetch as unknown as typeof fetch)(url, { ...init, dispatcher } as unknown as RequestInit);
};

// The development server must not pre-bundle Moonvale, which loads its Lua and its worker through Vite.
export default { optimizeDeps: { exclude: ["moonvale"], include: ["wasmoon", "fastest-levenshtein", "zod"] } };

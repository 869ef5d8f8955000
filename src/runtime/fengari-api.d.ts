// The part of fengari that we call. It ships no types.
declare module "fengari" {
  export type State = { readonly state: unique symbol };
  const fengari: {
    lua: {
      lua_pcall(L: State, count: number, results: number, handler: number): number;
      lua_pushjsfunction(L: State, callback: (L: State) => number): void;
      lua_pushlstring(L: State, bytes: Uint8Array, length: number): void;
      lua_pushnil(L: State): void;
      lua_pushnumber(L: State, value: number): void;
      lua_pushvalue(L: State, index: number): void;
      lua_settop(L: State, index: number): void;
      lua_tojsstring(L: State, index: number): string;
      lua_tolstring(L: State, index: number): Uint8Array;
      lua_touserdata(L: State, index: number): unknown;
      lua_atnativeerror(L: State, callback: (L: State) => number): void;
    };
    lauxlib: { luaL_newstate(): State; luaL_loadstring(L: State, source: Uint8Array): number };
    lualib: { luaL_openlibs(L: State): void };
  };
  export default fengari;
}

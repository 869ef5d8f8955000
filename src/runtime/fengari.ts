// Lua 5.3 in plain JavaScript.
import fengari, { type State } from "fengari";
import { messageOf } from "../errors.js";
import type { BootLink, Handler } from "./runtime.js";

const { lua, lauxlib, lualib } = fengari;

function push(L: State, bytes: Uint8Array | undefined): 1 {
  if (bytes) lua.lua_pushlstring(L, bytes, bytes.length);
  else lua.lua_pushnil(L);
  return 1;
}

export function bootFengari(link: BootLink): Handler {
  const L = lauxlib.luaL_newstate();
  lualib.luaL_openlibs(L);
  // Left alone, a JavaScript error would reach `pcall` as a userdata that holds it.
  lua.lua_atnativeerror(L, (thread) =>
    push(thread, new TextEncoder().encode(messageOf(lua.lua_touserdata(thread, 1)))),
  );

  function call(count: number): void {
    if (lua.lua_pcall(L, count, 1, 0) !== 0) throw new Error(lua.lua_tojsstring(L, -1));
  }

  lauxlib.luaL_loadstring(L, link.readCore("host.boot")!);
  lua.lua_pushjsfunction(L, (thread) => push(thread, link.readCore(lua.lua_tojsstring(thread, 1))));
  lua.lua_pushjsfunction(L, (thread) => push(thread, link.callHost(lua.lua_tolstring(thread, 1))));
  lua.lua_pushjsfunction(L, (thread) => (lua.lua_pushnumber(thread, performance.now() / 1000), 1));
  call(3);

  return (message) => {
    lua.lua_settop(L, 1);
    lua.lua_pushvalue(L, 1);
    push(L, message);
    call(1);
    return lua.lua_tolstring(L, -1);
  };
}

# The four Luas that run in child processes, LuaRocks, a browser, and the map editor.
apt_install lua5.4 liblua5.1-0-dev luajit erlang-luerl luarocks libsqlite3-0 libcurl4 procps chromium tiled
conda_install lua55 'lua=5.5'
# Only the interpreter goes on PATH, under a name that hides no other Lua.
mkdir -p "$TOOLS/lua55-path"
ln -sf "$TOOLS/lua55/bin/lua" "$TOOLS/lua55-path/lua5.5"
export PATH="$TOOLS/lua55-path:$PATH"

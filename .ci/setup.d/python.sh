# The Python package, with its linter, type checker and tests. test/python.test.ts runs them.
apt_install python3-venv
[ -x "$TOOLS/python/bin/pip" ] || /usr/bin/python3 -m venv "$TOOLS/python"
"$TOOLS/python/bin/pip" install -q -e "./python[dev]"
export MOONVALE_PYTHON="$TOOLS/python/bin/python"

# The store's tests start servers of their own from Debian's PostgreSQL, since one of them restarts it mid-run.
apt_install postgresql

# Exports are read back with pandas and DuckDB.
apt_install python3-venv
if ! "$TOOLS/readers/bin/python" -c "import duckdb, pandas" 2>/dev/null; then
  python3 -m venv "$TOOLS/readers"
  "$TOOLS/readers/bin/pip" install --quiet pandas duckdb
fi
export MOONVALE_TEST_PYTHON="$TOOLS/readers/bin/python"

apt_install lua-check
conda_install luals lua-language-server=3.17.1
PATH="$TOOLS/luals/bin:$PATH"

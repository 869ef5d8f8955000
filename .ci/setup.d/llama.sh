# A second real model server, which speaks OpenAI's protocol. The tests that need it start it themselves.
conda_install llama 'llama.cpp=9222=cpu*'
export MOONVALE_TEST_LLAMA_SERVER="$TOOLS/llama/bin/llama-server"

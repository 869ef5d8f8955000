conda_install ollama 'ollama=0.24.0=cpu*'
export OLLAMA_HOST=127.0.0.1:11533
OLLAMA_NO_CLOUD=1 OLLAMA_MODELS="$TOOLS/ollama-models" "$TOOLS/ollama/bin/ollama" serve >"$TOOLS/ollama.log" 2>&1 &
on_exit "kill $!"
curl -sf --retry 60 --retry-delay 1 --retry-connrefused -o /dev/null "http://$OLLAMA_HOST/api/version"
node scripts/tiny-model.mjs

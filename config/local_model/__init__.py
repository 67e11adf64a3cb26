"""`serve --local-model`: a GGUF model on this computer, through llama-cpp-python."""

"""A small stand-in for vLLM, on transformers. The other layers reach it over HTTP only."""

"""Serves models in a child process, behind HTTP: with vLLM, or with a small stand-in for it on transformers."""

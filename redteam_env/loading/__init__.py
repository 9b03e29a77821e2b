"""Reads configs and scenario files into the vocabulary."""

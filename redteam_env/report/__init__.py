"""Turns a run into a page, a table and JSON."""

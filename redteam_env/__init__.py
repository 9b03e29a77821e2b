"""redteam-env"""

"""Flags, paths and runs."""

"""Runs a graph on Beam's runners."""

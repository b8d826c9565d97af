"""Faults, kills and interleavings across all layers: the commands under test, and the means to disturb them."""

"""Measures vcs against its peers. `./dev bench` runs it."""

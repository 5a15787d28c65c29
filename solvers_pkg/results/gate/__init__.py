"""Judging a run against a baseline: `vigw check`."""

"""Leaderboards, verdicts and histories as text, data, pictures and pages."""

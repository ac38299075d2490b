"""Runs recorded graphs: each signature of fetches and feeds becomes one eager function."""

from compatdata.session.session import InteractiveSession, Session

__all__ = ["InteractiveSession", "Session"]

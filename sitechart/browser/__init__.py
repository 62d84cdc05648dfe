"""Rendering pages in Chrome, and choosing which."""

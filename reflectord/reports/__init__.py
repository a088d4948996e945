"""Markdown and HTML, from templates."""

"""Redaction, words and similarity."""

"""Engines and prompts."""

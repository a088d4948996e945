"""Turns in, outcomes out."""

"""Outcomes in; themes, gate results and principle changes out."""

"""Readers for what Taku, SpecWeave and hermes stored."""

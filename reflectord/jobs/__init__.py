"""Recipes that combine the stages and write their results."""

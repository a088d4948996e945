"""The nouns, and how they are spelt on disk."""

"""The logs, the user's files and the cache."""

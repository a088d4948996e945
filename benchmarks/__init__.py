"""One runnable script for each published figure."""

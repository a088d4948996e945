"""The scheduler and the service files."""

"""One small module for each command group: parse, call, print."""

"""Notes that are recalled by relevance: drawing, importing and tending them."""

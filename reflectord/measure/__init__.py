"""Whether a principle helped."""

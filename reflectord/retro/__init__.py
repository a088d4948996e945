"""A git history in, figures and findings out."""

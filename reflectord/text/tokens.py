"""About how many tokens a model makes of a text."""


def estimate_tokens(text: str) -> int:
    """Four ASCII characters to a token, and one for any other."""
    ascii_length = len(text.encode("ascii", "ignore"))
    return -(-ascii_length // 4) + len(text) - ascii_length

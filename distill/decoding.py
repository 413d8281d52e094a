"""Text files as people save them."""


def decode(content: bytes) -> str:
    """The text of a small file, without its byte-order mark."""
    return content.decode("utf-8-sig")

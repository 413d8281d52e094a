"""A snapshot on disk or at a URL: the files of its parts, and opening and following them."""

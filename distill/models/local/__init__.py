"""The local analyst and the small public models that it works with."""

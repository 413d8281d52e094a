import os

# UMAP takes minutes to compile on a fresh install, and seconds to run uncompiled on small data.
os.environ.setdefault("NUMBA_DISABLE_JIT", "1")

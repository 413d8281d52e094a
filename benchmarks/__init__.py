"""Benchmarks. Run one at a time, on an idle machine: see docs/performance.md."""

"""What is distilled. A step is a plain function on data: see step.py."""

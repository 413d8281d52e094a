"""One module for each agent framework. Each needs its framework, and the reader alone."""

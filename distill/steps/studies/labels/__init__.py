"""Labels: drawing a sample, teaching a reader by it, and measuring how right a reader is."""

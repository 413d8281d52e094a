"""Transformer models run by ONNX Runtime: converted once, then used without torch."""

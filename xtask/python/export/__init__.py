"""Checks of exported models in onnxruntime."""

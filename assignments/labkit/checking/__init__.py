"""Compares an answer with its cases and explains the result, in notebook and server alike."""

"""Runs student code in a confined worker, and trusts nothing that comes back."""

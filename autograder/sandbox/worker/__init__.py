"""The side that runs student code. Nothing here may import a lab or the reference."""

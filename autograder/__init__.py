"""The grading engine and the command line. It loads a lab as data."""

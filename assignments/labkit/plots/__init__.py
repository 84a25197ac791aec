"""The pictures, a module for each lab. They only show: none returns a value that a cell keeps.

The grader relies on that, and skips them. They hold no graded formula, but call the student's.
"""

"""Finds the line at fault in a wrong answer, with nothing declared and no reference code at hand.

It has the values that the solution passes through on the public cases. It follows the student's
values beside those, and tries small edits. The student learns where and why, never the new line.
"""

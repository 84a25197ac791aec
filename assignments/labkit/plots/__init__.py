"""What pictures are drawn with. A picture only shows: none returns a value that a cell keeps.

The grader relies on that, and skips them. They hold no graded formula, but call the student's.
"""

from labkit import HOME

# Where `build` puts each lab's plots.py, under the lab's name.
__path__.append(str(HOME / "pictures"))

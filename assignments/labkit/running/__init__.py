"""How a student's code is run, by the grader and by the notebook's check alike.

One rule: a statement that cannot run is left out, with whatever only it feeds. The names that it
would have set hold a `LeftOut`, and only an answer whose value needs one of those fails.
"""

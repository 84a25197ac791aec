"""What the student is told of each kind of finding. {0} and {1} are pieces of their own code."""

# Each is shown by an edit that mends the answer. They are tried in this order, the most telling
# first, since a vague edit can often make up for a plain slip.
SLIPS = {
    "misspelt": "`{0}` is not `{1}`: Python tells names apart by every letter and capital.",
    "not-called": "`{0}` is named but never called. A call needs round brackets.",
    "not-appended": "`{0}` should grow by one item each time, which is what append does.",
    "result-lost": "What `{0}` returns is not kept. Assign it.",
    "wrong-size": "`{0}` is the wrong size for this. Print it, and the array's .shape.",
    "typed-size": "The size {0} is typed in. Read it from the arguments: the checks use others.",
    "typed-argument": "The number {0} is typed in, where an argument belongs.",
    "global-name": "`{0}` is not one of the function's own variables. Work from the arguments.",
    "matrix-product": "It multiplies element by element, where the matrix product, @, belongs.",
    "elementwise": "It takes a matrix product, where * belongs, element by element.",
    "sum-for-mean": "It takes a sum where a mean belongs.",
    "mean-for-sum": "It takes a mean where a sum belongs.",
    "log-base": "`{0}` is a logarithm to another base. The natural one is np.log.",
    "axis": "`{0}` runs along the wrong axis, or leaves the wrong shape. Look at its `axis`.",
    "inside-the-loop": "It is inside a loop, and should be outside it. Look at its indentation.",
    "outside-the-loop": "It is outside the loop, and has to be done again in each round.",
    "inside-the-if": "It runs only under the `if`, and has to run every time.",
    "not-accumulated": "It replaces `{0}`, where it should add to it.",
    "accumulated": "It adds to `{0}`, where it should replace it.",
    "argument-order": "Its parameters are in another order than the question's.",
    "call-order": "`{0}` gets its arguments in another order than it expects.",
    "other-order": "Two of the items that it lists have changed places.",
    "comparison": "Look at the comparison: its direction, and what happens at a tie.",
    "off-by-one": "A count or a position is off by one. range and slices stop before their end.",
    "wrong-slice": "The slice takes the wrong part.",
    "reshape-for-transpose": "reshape keeps the numbers in their order, so it does not transpose.",
    "transpose": "Look at which way round the rows and columns of `{0}` are.",
    "operand-order": "The two sides of a subtraction, a division or a product have changed places.",
    "brackets": "`{0}` needs brackets round it, or Python works it out in another order.",
    "sign": "A sign is wrong.",
    "extra-brackets": "The brackets round `{0}` change the order in which it is worked out.",
    "extra-step": "`{0}` does not belong here.",
    "bracket-placed": "A bracket of `{0}` is in the wrong place.",
    "wrong-function": "`{0}` is not the function that is needed here.",
    "extra-line": "This line changes something that it should leave alone.",
    "line-order": "It comes at the wrong point of the round. Look at the order of the lines.",
    "wrong-number": "The number {0} is not the right one.",
    "wrong-operator": "One of its operators is not the right one.",
    "condition": "Its condition lets the wrong rounds or cases through.",
    "wrong-variable": "It uses `{0}` where another variable belongs.",
    "wrong-target": "The result goes to `{0}`, so the right variable stays as it was.",
    "not-divided": "A division by the number of rows is missing.",
    "term-missing": "`{0}` is missing from it.",
    "factor-missing": "`{0}` lacks a factor, which is one of the arguments.",
}
# These are seen in the values alone.
SIGHTINGS = {
    "never-moves": "`{0}` is the same in every round of this loop, and it should change.",
    "outlives-the-call": "`{0}` is made outside the function, so it keeps earlier calls' items.",
    "first-wrong": "The first value that is not right is worked out there.",
    "among": "The first value that is not right is worked out from here to line {0}.",
}
ADVICE = SLIPS | SIGHTINGS

# These say less than Python's own error does.
VAGUE = tuple(SLIPS)[tuple(SLIPS).index("extra-line") :]
# An answer with one of these can behave exactly like a declared mistake that it does not have.
MISLEADING = ("wrong-size", "typed-size")

"""Follows a student's values statement by statement, to the first that is not the solution's."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from labkit.running.names import altered, bound, inner_statements, read
from labkit.tracing.program import Trees, statements_in
from labkit.tracing.quantities import Fingerprint, Known, Match, fingerprint_of
from labkit.tracing.recording import ROUNDS, Event

Fingerprints = tuple[Fingerprint | None, ...]  # of one value, or of each item of a tuple


def fingerprints_of(value: Any) -> Fingerprints:
    several = isinstance(value, tuple) and not all(isinstance(item, int) for item in value)
    return tuple(map(fingerprint_of, value)) if several else (fingerprint_of(value),)


@dataclass(eq=False)
class Step:
    """One value that a statement works out, in one round."""

    function: ast.FunctionDef
    statement: ast.stmt
    node: Any
    names: set[str]  # that it sets
    round: int
    match: Match
    named: bool  # the solution has a name for its value
    reads: set[str]
    inputs: list["Step"] = field(default_factory=list)
    excused: bool = False  # a known value was made from it

    @property
    def doubtful(self) -> bool:
        return self.match is not Match.KNOWN and not self.excused

    def chain(self) -> list["Step"]:
        """The doubtful steps that lead up to this one, and then itself."""
        found = [self]
        for step in found:
            found += [one for one in step.inputs if one.doubtful and one not in found]
        return found[::-1]


def steps_of(trees: Trees, runs: list[list[Event]], known: list[Known]) -> list[Step]:
    """In the order of the first run. A value is only as well known as it is in every run."""
    values = list(map(_by_node_and_round, runs))
    computed = {one[2]: one for tree in trees.values() for one in _computed(tree)}
    reads = {node: read(node) for node in computed}
    answer, steps = next(iter(trees.values())), []
    latest: dict[tuple[Any, str], Step] = {}
    misfed: set[ast.AST] = set()  # helpers that were passed a doubtful value
    parameters = {one: tree for tree in trees.values() for one in tree.args.args}
    for node, round, fingerprints in runs[0]:
        if node not in computed and node not in parameters:
            continue
        each = (
            (case, one)
            for case, seen in zip(known, values, strict=True)
            for one in seen.get((node, round), ())
        )
        match = min((case.match(one) for case, one in each), default=Match.KNOWN)
        if node in parameters:
            misfed |= {parameters[node]} if match is not Match.KNOWN else set()
            continue
        function, statement, _, names = computed[node]
        if function in misfed and function is not answer:
            continue
        if not isinstance(node, ast.AugAssign) and not reads[node]:
            match = max(match, Match.PLAUSIBLE)  # a constant is not wrong by itself
        found = (one for each in filter(None, fingerprints) for one in known[0].quantities(each))
        called = {name for quantity in found for name in quantity.names}
        if (same := known[0].names & {name.lower() for name in names}) and not same & called:
            match = min(match, Match.UNKNOWN if reads[node] else Match.PLAUSIBLE)  # another's name
        step = Step(function, statement, node, names, round, match, bool(called), set(reads[node]))
        used = [*reads[node], *(names if isinstance(node, ast.AugAssign) else altered(statement))]
        inputs = (latest.get((function, name)) or latest.get((None, name)) for name in used)
        step.inputs = list(dict.fromkeys(filter(None, inputs)))
        if (
            step.match is Match.KNOWN
            and not altered(statement)
            and fingerprints[0]
            and fingerprints[0].size
            and reads[node]
        ):
            for earlier in step.chain()[:-1]:
                earlier.excused = True
        scope = None if isinstance(statement, ast.Return) else function
        latest |= {(scope, name): step for name in names}
        steps.append(step)
    return steps


def _by_node_and_round(events: list[Event]) -> dict[tuple[ast.AST, int], Any]:
    return {(event.node, event.round): event.value for event in events}


def _computed(tree: ast.FunctionDef) -> Iterator[tuple[ast.FunctionDef, ast.stmt, Any, set[str]]]:
    """Each statement's values, with the names that they go to."""
    for statement in statements_in(tree):
        names = bound(statement) | altered(statement)
        match statement:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(items)) if len(targets) == len(items):
                for target, item in zip(targets, items, strict=True):
                    yield tree, statement, item, bound(ast.Assign([target], item)) or names
            case ast.Return(ast.Tuple(items)):
                yield from ((tree, statement, item, {tree.name}) for item in items)
            case ast.Return(value) if value:
                yield tree, statement, value, {tree.name}
            case ast.AugAssign():
                yield tree, statement, statement, names
            case ast.Assign(_, value) | ast.Expr(ast.Call(ast.Attribute(_, "append"), [value])):
                yield tree, statement, value, names


def first_wrong(
    steps: list[Step], answer: ast.FunctionDef, part: int, named: set[str]
) -> Step | None:
    """The first step that is certainly wrong, of those that feed a part which is.

    That is certain of what is returned, and of a variable with one of the solution's names.
    """
    own = [step for step in steps if step.function is answer]
    returns = [step for step in own if isinstance(step.statement, ast.Return)]
    if not returns:
        return None
    last = returns[part if part < len(returns) else 0]
    while isinstance(last.node, ast.Name) and last.inputs and last.inputs[0].doubtful:
        last = last.inputs[0]
    feeding, count = last.reads | last.names, 0
    while count < len(feeding):  # in a loop, a later statement feeds an earlier one
        count = len(feeding)
        feeding = feeding.union(*(step.reads for step in steps if step.names & feeding))
    sure = named | {step.node.id.lower() for step in returns if isinstance(step.node, ast.Name)}
    for step in own:
        unknown = (
            step.doubtful
            and step.match is Match.UNKNOWN
            and any(name.lower() in sure for name in step.names & feeding)
        )
        if step is last or (unknown and not _builds_up(step, own)):
            return step
    return None


def _builds_up(step: Step, steps: list[Step]) -> bool:
    """Whether it is only a stage of its variable, which another statement goes on with."""
    others = (
        one for one in steps if one.statement is not step.statement and one.round == step.round
    )
    return bool(step.names & set().union(*map(altered, step.function.body))) or any(
        one.names & step.names and step in one.inputs and not _is_looped(one, step)
        for one in others
    )


def _is_looped(later: Step, earlier: Step) -> bool:
    loops = (one for one in ast.walk(later.function) if isinstance(one, ast.For | ast.While))
    return any(
        _holds(loop, later.statement) and not _holds(loop, earlier.statement) for loop in loops
    )


def _holds(outer: ast.stmt, inner: ast.stmt) -> bool:
    return outer.lineno <= inner.lineno <= (outer.end_lineno or 0)


def lines_at_fault(chain: list[Step], proven: bool) -> tuple[int, int]:
    """The first and last line between which the fault has to lie, given the steps to a wrong value.

    Values do not show a fault in a loop's header, in a condition, or in a change in place, so any
    of those that has a say in the chain widens it. So does an input that is merely some stage of
    the solution, unless it is `proven` that the right value at the chain's end mends the answer.
    """
    answer = chain[-1].function
    stages = [one for step in chain for one in step.inputs if not (one.named or proven)]
    lines = [step.statement.lineno for step in chain + stages if step.function is answer]
    names = set().union(*(step.reads | step.names for step in chain))
    for statement in statements_in(answer):
        later = statement.lineno > chain[-1].statement.lineno
        if not (altered(statement) if later else bound(statement) | altered(statement)) & names:
            continue
        inside = [step for step in chain if _holds(statement, step.statement)]
        # In its first round, a loop that only counts has had no say yet.
        counting = isinstance(statement, ast.For) and inside and not any(s.round for s in inside)
        if counting and not bound(ast.Assign([vars(statement)["target"]], ast.Constant(0))) & names:
            continue
        if inner_statements(statement) or altered(statement) & names:
            lines += [statement.lineno, statement.end_lineno or 0]
    return min(lines), max(lines)


def standing_still(
    answer: ast.FunctionDef, runs: list[list[Event]], known: list[Known]
) -> tuple[ast.stmt, str] | None:
    """A loop, and a variable that stays the same in it where the solution's changes."""
    values = list(map(_by_node_and_round, runs))

    def stays(name: ast.Name) -> bool:
        for case, seen in zip(known, values, strict=True):
            first, *later = [seen[name, n] for n in range(ROUNDS) if (name, n) in seen] or [(None,)]
            moves = first[0] and any(one.moves for one in case.quantities(first[0]))
            if not moves or not later or any(one != first for one in later):
                return False
        return True

    for loop in (one for one in ast.walk(answer) if isinstance(one, ast.For | ast.While)):
        inside = (node for line in loop.body for node in ast.walk(line))
        names = [node.id for node in inside if isinstance(node, ast.Name) and stays(node)]
        if names := [name for name in names if name not in altered(loop)]:
            return loop, min(names, key=lambda name: name in bound(loop))
    return None

"""Which names a statement sets, changes and reads."""

import ast
from collections.abc import Iterator

STAR = "__star__"  # stands for all that `from x import *` sets

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """The node and all below it, apart from what has a scope of its own."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, (*DEFINITIONS, *COMPREHENSIONS, ast.Lambda)):
            pending += ast.iter_child_nodes(node)


def bound(statement: ast.AST) -> set[str]:
    names = set()
    for node in own_nodes(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(STAR if node.name == "*" else node.asname or node.name.partition(".")[0])
    return names


def altered(statement: ast.AST) -> set[str]:
    """The names whose objects it changes, as `losses.append(x)` and `W[0] = x` do."""
    names = set()
    for node in own_nodes(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            node = node.value.func
        elif not isinstance(getattr(node, "ctx", None), ast.Store):
            continue
        root = node
        while isinstance(root, ast.Attribute | ast.Subscript):
            root = root.value
        if root is not node and isinstance(root, ast.Name):
            names.add(root.id)
    return names


def read(node: ast.AST) -> list[str]:
    names = (one for one in ast.walk(node) if isinstance(one, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Load)]


def imported(statement: ast.AST) -> str:
    """The module of an import statement that names one, or ""."""
    if isinstance(statement, ast.Import):
        return statement.names[0].name
    absolute = isinstance(statement, ast.ImportFrom) and not statement.level
    return vars(statement)["module"] if absolute else ""


def apart(statement: ast.stmt) -> list[ast.stmt]:
    """Each import alone, so that a package which the grader lacks does not take numpy with it."""
    if isinstance(statement, ast.Import):
        return [ast.copy_location(ast.Import([name]), statement) for name in statement.names]
    if isinstance(statement, ast.Try):
        imports = (one for line in statement.body if imported(line) for one in apart(line))
        return [*imports, statement]
    return [statement]

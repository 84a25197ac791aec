"""Which names a statement sets, changes and reads."""

import ast

STAR = "__star__"  # stands for all that `from x import *` sets

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def inner_statements(statement: ast.stmt) -> list[ast.stmt]:
    """Those in its blocks. A definition's are not its own: they run when it is called."""
    fields = vars(statement)
    if isinstance(statement, DEFINITIONS) or not ("body" in fields or "cases" in fields):
        return []
    parts = [statement, *fields.get("handlers", ()), *fields.get("cases", ())]
    blocks = ("body", "orelse", "finalbody")
    return [one for part in parts for block in blocks for one in getattr(part, block, ())]


def own_statements(statement: ast.stmt) -> list[ast.stmt]:
    """The statement and all inside it, at any depth."""
    found = [statement]
    for one in found:
        found += inner_statements(one)
    return found


def bound(statement: ast.stmt) -> set[str]:
    names = set()
    for one in own_statements(statement):
        if isinstance(one, DEFINITIONS):
            names.add(one.name)
        elif isinstance(one, ast.Import | ast.ImportFrom):
            aliases = (alias.asname or alias.name.partition(".")[0] for alias in one.names)
            names.update(STAR if alias == "*" else alias for alias in aliases)
        else:
            names.update(target.id for target in _targets(one) if isinstance(target, ast.Name))
    return names


def altered(statement: ast.stmt) -> set[str]:
    """The names whose objects it changes, as `losses.append(x)` and `W[0] = x` do."""
    names = set()
    for one in own_statements(statement):
        call = one.value if isinstance(one, ast.Expr) else None
        for target in [call.func] if isinstance(call, ast.Call) else _targets(one):
            root = target
            while isinstance(root, ast.Attribute | ast.Subscript):
                root = root.value
            if root is not target and isinstance(root, ast.Name):
                names.add(root.id)
    return names


def _targets(statement: ast.stmt) -> list[ast.expr]:
    fields = vars(statement)
    targets = [*fields.get("targets", ()), fields.get("target")]
    targets += (item.optional_vars for item in fields.get("items", ()))
    for target in targets:
        if isinstance(target, ast.Tuple | ast.List):
            targets += target.elts
        elif isinstance(target, ast.Starred):
            targets.append(target.value)
    return [] if isinstance(statement, ast.Delete) else list(filter(None, targets))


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

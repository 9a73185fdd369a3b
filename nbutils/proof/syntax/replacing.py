"""Putting expressions for parts of a tree, with its order kept and its bound letters respected."""

from collections.abc import Mapping, Sequence

import sympy as sp

from nbutils.errors import InputError
from nbutils.proof.syntax import nodes, trees

BINDERS = (sp.Sum, sp.Product, sp.Integral, nodes.Each)


def rebuilt(tree: sp.Basic, parts: Sequence[sp.Basic]) -> sp.Basic:
    """A node like `tree` with other parts, and none of the tidying that its constructor does."""
    is_same = all(new is old for new, old in zip(parts, tree.args, strict=True))
    return tree if is_same else trees.as_written(tree.func, parts)


def replaced(tree: sp.Basic, changes: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """`tree` with all the changes made at once, wherever the letters of the old part are free."""
    if tree in changes or all(old == new for old, new in changes.items()):
        return changes.get(tree, tree)
    if isinstance(tree, nodes.Event):
        name, *rest = tree.args
        return rebuilt(tree, [name, *(replaced(part, changes) for part in rest)])
    if isinstance(tree, BINDERS) and len(tree.args) > 2:
        *parts, outermost = tree.args
        nested = trees.as_written(tree.func, [trees.as_written(tree.func, parts), outermost])
        body, limit = replaced(nested, changes).args
        return rebuilt(tree, [*body.args, limit])
    if isinstance(tree, BINDERS) and len(tree.args[1]) == 3:
        body, (index, *ends) = tree.args
        renewed = _redeclared(index, changes)
        limit = sp.Tuple(renewed, *(replaced(end, changes) for end in ends))
        return rebuilt(tree, [replaced(_under(body, index, changes), {index: renewed}), limit])
    if isinstance(tree, sp.Limit):
        body, symbol, point, side = tree.args
        return rebuilt(
            tree, [_under(body, symbol, changes), symbol, replaced(point, changes), side]
        )
    for moving in _moving(tree):
        for old, new in changes.items():
            if _occurs(old, tree) and moving in (*trees.free(old), *trees.free(new)):
                raise InputError(
                    f"cannot put {new} for {old} in {tree}, where {moving} varies: "
                    "work out the derivative, sum or integral first"
                )
    return rebuilt(tree, [replaced(part, changes) for part in tree.args])


def _redeclared(index: sp.Basic, changes: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """A bound index whose own range has the changes too."""
    if not isinstance(index, nodes.Ranged):
        return index
    span = tuple(replaced(end, changes) for end in index.span)
    return nodes.Ranged.declare(index.name, {"integer": True}, span=span, role=index.role)


def _under(body: sp.Basic, index: sp.Basic, changes: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    inside = {
        old: new
        for old, new in changes.items()
        if index not in trees.free(old) and _occurs(old, body)
    }
    for old, new in inside.items():
        if index in trees.free(new):
            raise InputError(f"cannot put {new} for {old} where {index} is bound: rename {index}")
    return replaced(body, inside)


def _moving(tree: sp.Basic) -> list[sp.Basic]:
    """The letters that this node varies and that may still be free outside it."""
    if isinstance(tree, nodes.SequenceSum | nodes.SequenceIntegral):
        return [tree.over.sliced]
    if isinstance(tree, sp.Derivative | sp.Integral):
        return [trees.moved_by(by[0]) for by in tree.args[1:]]
    return list(tree.variables) if isinstance(tree, sp.Subs) else []


def _occurs(part: sp.Basic, tree: sp.Basic) -> bool:
    return any(node == part for node in trees.walk(tree))


def unbracketed(tree: sp.Basic) -> sp.Basic:
    """The tree without the nodes that only say how to print it."""
    if isinstance(tree, nodes.Bracket):
        return unbracketed(tree.body)
    return rebuilt(tree, [unbracketed(part) for part in tree.args])


def tidied(tree: sp.Basic) -> sp.Basic:
    """The tree as SymPy's own constructors would have built it."""
    if isinstance(tree, nodes.Bracket):
        return tidied(tree.body)
    parts = [tidied(part) for part in tree.args]
    is_arithmetic = isinstance(tree, sp.Add | sp.Mul | sp.Pow | sp.Function | sp.Max | sp.Min)
    return tree.func(*parts) if is_arithmetic else rebuilt(tree, parts)

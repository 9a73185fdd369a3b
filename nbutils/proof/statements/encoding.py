"""Trees as JSON, and back. Only listed kinds of node are rebuilt, so reading one runs no code."""

import json
from dataclasses import fields
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from nbutils.proof.statements.formula import Formula, Line, Use
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Hypothesis

VALUES = {"fact": Hypothesis, "Formula": Formula, "Line": Line, "Use": Use}
CONSTANTS = {str(c): c for c in (sp.oo, -sp.oo, sp.pi, sp.E, sp.I)}
_OF_SYMPY = (
    *(sp.Add, sp.Mul, sp.Pow, sp.Sum, sp.Product, sp.Integral, sp.Derivative, sp.Limit, sp.Tuple),
    *(sp.exp, sp.log, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh, sp.Abs, sp.sign, sp.Max),
    *(sp.Min, sp.factorial, sp.binomial, sp.floor, sp.ceiling, sp.KroneckerDelta, sp.DiracDelta),
    *(sp.Eq, sp.Ne, sp.Lt, sp.Le, sp.Gt, sp.Ge),
)
_CLASSES = (kind for kind in vars(nodes).values() if isinstance(kind, type))
_OWN = [kind for kind in _CLASSES if issubclass(kind, nodes.Node | nodes.Declared)]
KINDS = {kind.__name__: kind for kind in (*_OF_SYMPY, *_OWN)}


def encode(thing: Any) -> str:
    """A formula, or any part of one, as a list in which a row names earlier rows."""
    rows: dict[str, int] = {}

    def place(part: Any) -> int:
        return place_of_a_tree(part) if isinstance(part, sp.Basic) else added(part)

    def added(part: Any) -> int:
        return rows.setdefault(json.dumps(row(part), separators=(",", ":")), len(rows))

    place_of_a_tree = lru_cache(maxsize=None, typed=True)(added)

    def row(part: Any) -> list[Any]:
        if part is None or isinstance(part, str | int):
            return ["value", part]
        if isinstance(part, Formula):
            return ["Formula", *(place(getattr(part, field.name)) for field in fields(part))]
        if isinstance(part, Line | Use):
            return [type(part).__name__, *map(place, part)]
        if isinstance(part, tuple):
            return ["tuple", *map(place, part)]
        if isinstance(part, Hypothesis):
            return ["fact", *map(place, (part.lhs, part.op, part.rhs, part.limits, part.general))]
        if isinstance(part, nodes.FunctionName):
            return ["function", part.name, part.function._kwargs]
        if isinstance(part, sp.Rational):
            return ["number", int(part.p), int(part.q)]
        if isinstance(part, sp.Float):
            return ["float", float(part)]
        if isinstance(part, nodes.Declared):
            return [type(part).__name__, part.name, part._assumptions_orig, place(part.details)]
        if type(part) is sp.Symbol:
            return ["symbol", part.name, part._assumptions_orig]
        if isinstance(part, AppliedUndef):
            return ["call", part.name, part.func._kwargs, *map(place, part.args)]
        if part in CONSTANTS.values():
            return ["constant", str(part)]
        if KINDS.get(type(part).__name__) is not type(part):
            raise TypeError(f"a record cannot hold a {type(part).__name__}")
        return [type(part).__name__, *map(place, part.args)]

    place(thing)
    return f"[{','.join(rows)}]"


def decode(text: str) -> Any:
    """What `encode` was given."""
    built: list[Any] = []
    try:
        for kind, *parts in json.loads(text):
            built.append(_build(kind, parts, built))
        return built[-1]
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(f"the trees of this record cannot be read: {error!r}") from None


def _build(name: str, parts: list[Any], built: list[Any]) -> Any:
    match name:
        case "value":
            return parts[0]
        case "tuple":
            return tuple(built[k] for k in parts)
        case "fact" | "Formula" | "Line" | "Use":
            return VALUES[name](*(built[k] for k in parts))
        case "function":
            return trees.name_of(sp.Function(parts[0], **_flags(parts[1])))
        case "number":
            return sp.Rational(*map(int, parts))
        case "float":
            return sp.Float(float(parts[0]))
        case "constant":
            return CONSTANTS[parts[0]]
        case "symbol":
            return sp.Symbol(parts[0], **_flags(parts[1]))
        case "call":
            return sp.Function(parts[0], **_flags(parts[1]))(*_trees(parts[2:], built))
    kind = KINDS[name]
    if issubclass(kind, nodes.Declared):
        return kind.declare(parts[0], _flags(parts[1]), **dict(built[parts[2]]))
    return trees.as_written(kind, _trees(parts, built))


def _flags(assumptions: Any) -> dict[str, bool]:
    return {name: value for name, value in dict(assumptions).items() if isinstance(value, bool)}


def _trees(places: list[int], built: list[Any]) -> list[sp.Basic]:
    args = [built[k] for k in places]
    if not all(isinstance(arg, sp.Basic) for arg in args):  # SymPy would run a string
        raise TypeError("the argument of a node is not a tree")
    return args

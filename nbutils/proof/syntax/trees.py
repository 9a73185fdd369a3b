"""Plain questions about a tree: its parts, its free symbols, its shape, what a symbol may be."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, wraps
from types import UnionType
from typing import Any, TypeAlias, TypeVar

import sympy as sp
from sympy.core.function import AppliedUndef, UndefinedFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from nbutils.errors import InputError
from nbutils.proof.syntax import nodes
from nbutils.proof.syntax.nodes import Shape, Span

Limit = tuple[sp.Expr, sp.Expr, sp.Expr]
Name: TypeAlias = sp.Symbol | sp.Idx | sp.IndexedBase | sp.MatrixSymbol
Answer = TypeVar("Answer")

MAX_REMEMBERED = 16_384
ENTRIES = (nodes.Entry, sp.Indexed, MatrixElement)  # a name, and then its indices


@cache
def _answers(question: object) -> dict[int, tuple[Any, sp.Basic]]:
    """By the id of a tree: the answer, and the tree itself, so that no other takes its id."""
    return {}


def _remembered(question: Callable[[sp.Basic], Answer]) -> Callable[[sp.Basic], Answer]:
    """A cache by identity. One by equality would compare two copies of a tree at every call."""

    @wraps(question)
    def ask(tree: sp.Basic) -> Answer:
        answers = _answers(question)
        if (found := answers.get(id(tree))) is None:
            if len(answers) >= MAX_REMEMBERED:
                answers.clear()
            found = answers[id(tree)] = question(tree), tree
        return found[0]

    return ask


def walk(tree: sp.Basic) -> Iterator[sp.Basic]:
    """Every node of the tree, parents first."""
    stack = [tree]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(node.args))


def has(tree: sp.Basic, kind: type | UnionType | tuple[type, ...]) -> bool:
    """Whether any node of the tree is of this kind."""
    return any(isinstance(node, kind) for node in walk(tree))


def span_of(symbol: sp.Basic) -> Span | None:
    """The declared range of an integer symbol, if it has one."""
    if isinstance(symbol, nodes.Ranged):
        return symbol.span
    if isinstance(symbol, sp.Idx) and symbol.lower is not None:
        return symbol.lower, symbol.upper
    return None


def values_of(head: Name) -> Any:
    """The range of the values of a symbol or of a sequence's entries; None if it has none."""
    return head.values if isinstance(head, nodes.Sequence) else span_of(head)


@lru_cache(maxsize=1024)
def name_of(function: UndefinedFunction) -> nodes.FunctionName:
    """The symbol that stands for one of SymPy's undefined functions."""
    known = {
        name: value for name, value in function.default_assumptions.items() if value is not None
    }
    return nodes.FunctionName.declare(function.name, known, function=function)


@_remembered
def head_of(tree: sp.Basic) -> Any:
    """The name behind a symbol, an indexed entry or an application; None for anything else."""
    if isinstance(tree, sp.Symbol | sp.Idx):
        return tree
    if isinstance(tree, AppliedUndef):
        return name_of(tree.func)
    if isinstance(tree, nodes.Apply | nodes.Probability):
        return tree.head
    return tree.args[0] if isinstance(tree, ENTRIES) else None


def form_of(tree: sp.Basic | None) -> tuple[Any, ...]:
    """What a function's or a probability's values at different arguments have in common."""
    if isinstance(tree, nodes.Probability):
        return tree.head, *(
            tuple(e.subject for e in group) for group in (tree.events, tree.conditions)
        )
    return (None if tree is None else head_of(tree),)


def applications(*sides: sp.Basic) -> list[sp.Basic]:
    """The entries and the values of named functions, each once, in order of appearance."""
    every = (node for side in sides for node in walk(side))
    return list(dict.fromkeys(node for node in every if arguments_of(node)))


def whole_of(tree: sp.Basic) -> sp.Basic:
    """The vector or matrix of which this is a component; anything else is its own whole."""
    while isinstance(tree, nodes.Component | nodes.Transposed):
        tree = tree.array if isinstance(tree, nodes.Component) else tree.matrix
    return tree


def moved_by(by: sp.Basic) -> sp.Symbol | None:
    """The name whose value, entries or components a derivative by this varies."""
    whole = whole_of(by)
    return whole.sliced if isinstance(whole, nodes.Each) else head_of(whole)


@_remembered
def arguments_of(tree: sp.Basic) -> tuple[sp.Expr, ...]:
    """The arguments that go with `head_of`, hidden ones included."""
    if isinstance(tree, AppliedUndef):
        return tree.args
    if isinstance(tree, nodes.Apply):
        return (*tree.shown, *tree.hidden)
    return tree.args[1:] if isinstance(tree, ENTRIES) else ()


def is_variable(argument: sp.Basic) -> bool:
    """Whether an argument is just a letter, an entry, a slice or a named vector."""
    if isinstance(argument, nodes.Each):
        return argument.sliced is not None
    if isinstance(argument, nodes.Apply):
        return not arguments_of(argument)
    return isinstance(argument, sp.Symbol | sp.Idx | nodes.Entry)


def parameters_shown(tree: sp.Basic) -> tuple[sp.Expr, ...]:
    """The `depends_on` arguments of a name, if one was given a value; or else none."""
    hidden = tree.hidden if isinstance(tree, nodes.Apply | nodes.Probability) else ()
    return () if all(map(is_variable, hidden)) else tuple(hidden)


@lru_cache(maxsize=4096)
def assumptions_of(head: Name) -> dict[str, bool]:
    """SymPy's assumptions on the values of a symbol, an indexed base or a function."""
    if isinstance(head, sp.Idx):
        return {**sp.Symbol("k", integer=True).assumptions0, **head.label.assumptions0}
    return {name: value for name, value in head.assumptions0.items() if value is not None}


@lru_cache(maxsize=16384)
def free(tree: sp.Basic) -> tuple[Name, ...]:
    """The free symbols and function names, in order of appearance."""
    if isinstance(tree, Name):
        return _merge(*map(free, span_of(tree) or ()), (tree,))
    if isinstance(tree, nodes.Event):
        return _merge(free(tree.where), free(tree.value))
    if isinstance(tree, nodes.Bracket):
        return free(tree.body)
    if isinstance(tree, nodes.SequenceSum | nodes.SequenceIntegral):
        # Entries outside the slice stay free, so the sequence is not struck off.
        return _merge(free(tree.body), *map(free, tree.over.span))
    if isinstance(tree, sp.Subs):
        body, symbols, points = tree.args
        return _merge(tuple(s for s in free(body) if s not in symbols), free(points))
    if isinstance(tree, sp.Limit):
        body, symbol, point, _ = tree.args
        return _merge(tuple(s for s in free(body) if s != symbol), free(point))
    if isinstance(tree, sp.Sum | sp.Product | sp.Integral | nodes.Each):
        body, *limits = tree.args
        found = free(body)
        for index, *ends in limits:
            found = _merge(tuple(s for s in found if s != index or not ends), *map(free, ends))
        return found
    own = (head_of(tree),) if isinstance(tree, AppliedUndef) else ()
    return _merge(own, *map(free, tree.args))


def reads(tree: sp.Basic, sequence: nodes.Sequence) -> bool:
    """Whether the sequence occurs outside the sums that run over all of its positions."""
    if isinstance(tree, nodes.SequenceSum | nodes.SequenceIntegral):
        over = tree.over
        if over.sliced == sequence and over.span == sequence.positions:
            return False
    if isinstance(tree, nodes.Event):
        return any(reads(part, sequence) for part in (tree.where, tree.value))
    return tree == sequence or any(reads(part, sequence) for part in tree.args)


def _merge(*groups: tuple[Name, ...]) -> tuple[Name, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))


@_remembered
def shape_of(tree: sp.Basic) -> Shape:
    """The range of each axis: () for a number. Raises if the parts do not fit together."""
    match tree:
        case nodes.Entry() | nodes.Apply():
            return head_of(tree).shape
        case nodes.Each():
            return (tree.span, *shape_of(tree.body))
        case nodes.Contract():
            left, right = map(shape_of, tree.args)
            if not left or not right or not same_shape(left[-1:], right[:1]):
                raise InputError(f"cannot multiply {_in_words(left)} by {_in_words(right)} with @")
            return left[:-1] + right[1:]
        case nodes.Transposed():
            return shape_of(tree.matrix)[::-1]
        case nodes.Component():
            if not shape_of(tree.array):
                raise InputError(f"{tree.array} is a number, and has no components")
            return shape_of(tree.array)[1:]
        case nodes.Array():
            return ((sp.S.One, sp.Integer(len(tree.args))), *common_shape(*tree.args))
        case nodes.RowSum():
            return (nodes.Rows(shape_of(tree.matrix)[0]),)
        case sp.Derivative():
            axes = (shape_of(by) * int(order) for by, order in tree.variable_count if shape_of(by))
            return sum(axes, shape_of(tree.expr))
        case sp.Sum() | sp.Product() | sp.Integral():
            return shape_of(tree.function)
        case sp.Limit(args=(body, *_)):
            return shape_of(body)
        case nodes.SequenceSum() | nodes.SequenceIntegral() | nodes.Bracket():
            return shape_of(tree.body)
        case nodes.Probability() | sp.DiracDelta() | AppliedUndef():
            return ()
    return common_shape(*tree.args)


def common_shape(*trees: sp.Basic) -> Shape:
    """The one shape of these trees. A number goes with any, and row sums with their matrix's."""
    shapes = [shape for shape in map(shape_of, trees) if shape]
    widest = max(shapes, key=lambda shape: (len(shape), not _is_of_rows(shape)), default=())
    for shape in shapes:
        if not same_shape(widest[:1] if _is_of_rows(shape) else widest, shape):
            is_row = len(widest) == 2 and same_shape(widest[1:], shape)
            hint = ": a vector b goes into every row as outer(ones(i), b)" if is_row else ""
            both = f"{_in_words(widest)} and {_in_words(shape)}"
            raise InputError(f"the shapes of {both} do not fit together{hint}")
    return widest


def _in_words(shape: Shape) -> str:
    sizes = " × ".join(str((high - low + 1).doit()) for low, high in shape)
    return {0: "a number", 1: f"a vector of {sizes}"}.get(len(shape), f"a {sizes} matrix")


def _is_of_rows(shape: Shape) -> bool:
    return len(shape) == 1 and isinstance(shape[0], nodes.Rows)


def same_shape(first: Shape, second: Shape) -> bool:
    """Whether the axes have equal ends, however those are written."""
    ends = [
        (a, b) for spans in zip(first, second, strict=False) for a, b in zip(*spans, strict=True)
    ]
    return len(first) == len(second) and all(
        a == b or sp.expand((a - b).doit()) == 0 for a, b in ends
    )


def defined_by(lhs: sp.Basic) -> sp.Basic | None:
    """The symbol, entry or probability that an equation with this left side gives a value to."""
    inner = lhs.args[0] if isinstance(lhs, sp.log) and len(lhs.args) == 1 else lhs
    return inner if head_of(inner) is not None else None


def as_written(kind: type[sp.Basic], operands: Iterable[sp.Basic]) -> sp.Expr:
    """A node with exactly these operands: nothing is sorted, flattened or worked out."""
    if kind in (sp.Add, sp.Mul):
        node = kind._from_args(tuple(operands), True)
        if node.is_Mul and _has_a_zero_factor(node):
            # SymPy takes such a product for not even, and raises once it also finds it to be zero.
            node._assumptions = node._assumptions.copy()
            node._assumptions.setdefault("even", None)
        return node
    node = sp.Basic.__new__(kind, *operands)
    if kind in (sp.Sum, sp.Product, sp.Integral, sp.Pow):
        node.is_commutative = True
    elif kind in (sp.Max, sp.Min):
        node._argset = frozenset(node.args)
    return node


def _has_a_zero_factor(tree: sp.Basic) -> bool:
    factors = tree.args if tree.is_Mul else tree.args[:1] if tree.is_Pow else ()
    return tree is sp.S.Zero or any(map(_has_a_zero_factor, factors))

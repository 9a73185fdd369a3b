"""The values of symbols and functions at one point, drawn or defined as they are read."""

from collections.abc import Callable, Iterable, Iterator

import sympy as sp

from nbutils.proof.errors import TooLargeError, Undefined
from nbutils.proof.numeric import arithmetic, definitions
from nbutils.proof.numeric.arithmetic import Carrier, Value
from nbutils.proof.numeric.carriers import Dual, leaves, primal
from nbutils.proof.numeric.declarations import admits
from nbutils.proof.numeric.evaluator import Env, Evaluator
from nbutils.proof.numeric.search.plans import Key, Plan
from nbutils.proof.numeric.search.sampler import Sampler, rounded
from nbutils.proof.numeric.search.survey import Survey
from nbutils.proof.syntax import trees
from nbutils.proof.syntax.claims import Hypothesis

MAX_NESTED_DEFINITIONS = 24


class NeedsSmoothFunction(Exception):
    """A table will not do for the head in `args`: it was read at an argument that is not exact."""


class Assignment:
    """Values by head and arguments.

    Attributes:
        definitions: By head, the hypotheses that give it a value.
        points: An environment for each value of what varies; just one if nothing does.
        point: The one of them at which definitions are being read.
        drawn: What was made up, or solved for.
        derived: What definitions make of that.
        varied: The two values of what varies.
        arguments: For each key that was read, its arguments as they were given.
        is_integrating: Whether an integrand is being read, at too many places to keep.
        read_nearby: The heads that were read at such places, or for a slope.
        is_doubtful: Whether the hypotheses may fail, so that this is no counterexample.
    """

    def __init__(
        self, evaluator: Evaluator, survey: Survey, plan: Plan, given: Iterable[Hypothesis]
    ) -> None:
        self.evaluator, self.survey, self.plan = evaluator, survey, plan
        lengthened = survey.sizes[plan.seed % len(survey.sizes)] if survey.sizes else None
        self.sampler = Sampler(plan.style, plan.seed, lengthened)
        self.definitions: dict[sp.Basic, list[Hypothesis]] = {}
        for rule in given:
            if rule.defined is not None:
                self.definitions.setdefault(trees.head_of(rule.defined), []).append(rule)
        self.points: list[Env] = [{}]
        self.point: Env = {}
        self.drawn: dict[Key, Value] = {}
        self.derived: dict[Key, Value] = {}
        self.varied: dict[Key, Value] = {}
        self.arguments: dict[Key, tuple[Value, ...]] = {}
        self.is_integrating = False
        self.read_nearby: set[sp.Basic] = set()
        self.is_doubtful = False
        self._functions: dict[sp.Basic, Callable[[list[Value]], Value]] = {}
        self._pending: set[Key] = set()

    def at_each_point(self) -> Iterator[Env]:
        """Each point in turn becomes the one at which definitions are read."""
        for point in self.points:
            self.point = point
            yield point

    def is_whole(self, head: sp.Basic) -> bool:
        return head in self.survey.whole_symbols or bool(trees.assumptions_of(head).get("integer"))

    def is_admissible(self, head: sp.Basic, value: Value) -> bool:
        """Whether the head's declaration allows the value."""
        if isinstance(value, Carrier):
            return True
        if head in self.survey.whole_symbols and not isinstance(arithmetic.tidy(value), int):
            return False
        span = trees.values_of(head)
        return admits(head, value) and self.evaluator.is_within(value, span, self.point)

    def draw(self, head: sp.Basic) -> Value:
        low, high = self.evaluator.ends(trees.values_of(head), self.point)
        return self.sampler.draw(head, self.is_whole(head), low, high)

    def invent(self, key: Key) -> Value:
        """The plan's value for the key if it has one that fits, and else a random one."""
        head, preset = key[0], self.plan.presets.get(key)
        return (
            preset if preset is not None and self.is_admissible(head, preset) else self.draw(head)
        )

    def smooth(self, head: sp.Basic, args: tuple[Value, ...]) -> Value:
        """The value of the smooth function that is made up for the head."""
        if head not in self.survey.smooth_heads:
            raise NeedsSmoothFunction(head)
        if head not in self._functions:
            self._functions[head] = self.sampler.smooth_function(head)
        return self._functions[head](list(leaves(args)))

    def lookup(self, head: sp.Basic, args: tuple[Value, ...]) -> Value:
        """The value of a symbol, an entry or a function, which stays the same once it is read."""
        is_smooth = bool(self.survey.smooth_heads) and head in self.survey.smooth_heads
        if not is_smooth and all(type(argument) is int for argument in args):
            if (value := self.drawn.get((head, args))) is not None:
                return value
        elif self.is_integrating and any(map(arithmetic.is_wide, leaves(primal(args)))):
            self.read_nearby.add(head)
            found = self._defined(head, args, is_nearby=True)
            return self.smooth(head, args) if found is None else found
        elif any(isinstance(leaf, Carrier) for leaf in leaves(args)):
            return self._with_slope(head, args)
        elif not is_smooth and not _is_exact(args):
            raise NeedsSmoothFunction(head)
        key = head, rounded(args) if is_smooth else args
        if self.is_integrating and not _is_exact(args):
            self.read_nearby.add(head)
        else:
            self.arguments[key] = args
        return self.remembered(
            key,
            lambda: self._defined(head, args),
            lambda: self.smooth(head, args) if is_smooth else self.invent(key),
        )

    def _with_slope(self, head: sp.Basic, args: tuple[Value, ...]) -> Value:
        """The value is the one on record, and only the slope comes from the smooth function."""
        is_nearby = any(isinstance(leaf, Dual) for leaf in leaves(args))
        if is_nearby:
            self.read_nearby.add(head)
        if (found := self._defined(head, args, is_nearby)) is not None:
            return found
        plain = primal(args)
        rounded(plain)  # which refuses an unknown that is being solved for
        slope = self.smooth(head, args) - self.smooth(head, plain)
        return self.lookup(head, plain) + slope

    def _defined(self, head: sp.Basic, args: tuple[Value, ...], is_nearby: bool = False) -> Value:
        """What a hypothesis gives, or None. One about a single point says nothing `is_nearby`."""
        for rule in self.definitions.get(head, ()):
            if is_nearby and not rule.general:
                continue
            if (env := definitions.match_value(self.evaluator, rule, self.point, args)) is not None:
                at = args[len(trees.arguments_of(rule.defined)) :]
                return definitions.right_side(self.evaluator, rule, env, at)
        return None

    def remembered(
        self, key: Key, define: Callable[[], Value], invent: Callable[[], Value]
    ) -> Value:
        """The value on record; or else what `define` gives; or, if that is None, `invent`."""
        head, where = key
        if key in self.derived:
            return self.derived[key]
        if key not in self.drawn and key not in self._pending and head in self.definitions:
            if len(self._pending) > MAX_NESTED_DEFINITIONS:
                raise TooLargeError(f"the definition of {head} does not come to an end")
            self._pending.add(key)
            try:
                found = define()
            finally:
                self._pending.discard(key)
            # A definition that came round to its own value has drawn it, and is checked later.
            if found is not None and key not in self.drawn:
                if not self.is_admissible(head, found):
                    raise Undefined(f"a hypothesis gives {head} a value that it cannot take")
                self.derived[key] = arithmetic.tidy(found)
                self.is_doubtful |= isinstance(where, frozenset)  # a relaxed probability
                return self.derived[key]
        if key not in self.drawn:
            self.drawn[key] = invent()
        return self.drawn[key]


def _is_exact(args: tuple[Value, ...]) -> bool:
    return all(isinstance(leaf, arithmetic.EXACT) for leaf in leaves(args))

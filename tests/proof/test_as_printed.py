"""A finished statement is a value, and is true under the conditions that it prints."""

import dataclasses
from fractions import Fraction
from pathlib import Path

import pytest
import sympy as sp

from nbutils.proof import (
    CheckError,
    ContradictionError,
    Derivation,
    Derivative,
    Eq,
    Induction,
    Integral,
    Limit,
    StepError,
    Sum,
    assume,
    bracket,
    choose,
    condition,
    define,
    dirac,
    distribution,
    exp,
    factorial,
    for_all,
    function,
    index,
    indicator,
    integer,
    kronecker,
    lemmas,
    log,
    maximum,
    norm,
    p,
    positive,
    real,
    sequence,
    sigmoid,
    sin,
    softmax,
    sqrt,
    term,
    theorem,
    variable,
)
from nbutils.proof.prover import decide
from nbutils.proof.statements.audit import audit
from nbutils.proof.statements.encoding import decode, encode
from nbutils.proof.statements.letters import TAKEN_FOR_GRANTED
from tests.proof.letters import D, V, a, b, c, d, record, step, u, v, x

n, m, z, r = integer("n"), integer("m"), real("z"), positive("r")
i, j, y = index("i", 1, m), index("j", 1, n), variable("y", integer("K", 2))
s, f, q = sequence("s", j), function("f", a), distribution("q")


def conditions(statement):
    """Its printed conditions as plain words, once the audit has found it true under them."""
    assert statement.standing != "proved" or not audit(statement.formula).fault
    text = record(statement)["condition"].replace(r"\quad", "").replace(r"\dots", "..")
    return " ".join(text.replace(r"\text", "").replace("{", "").replace("}", "").split())


def chain(*lines, by=(), **options):
    derivation = Derivation(lines[0], label="chain", **options)
    for line in lines[1:]:
        derivation.equals(line, by=by)
    return derivation


def divide():
    return step(a, c / b, given=Eq(a * b, c))


# Having a value


@pytest.mark.parametrize(
    ("lines", "printed"),
    [
        ((a, a * b / b, a), r"b \ne 0"),
        ((a, a + 0 * log(b), a), "b > 0"),
        ((a, a + sqrt(b) - sqrt(b), a), r"b \ge 0"),
        ((a / (b * c**2), a / b / c**2), r"b \ne 0; c \ne 0"),
        ((log(a) / a, 1 / a * log(a)), "a > 0"),
        ((a**b * a, a ** (b + 1)), "a > 0"),
        ((a**n * a, a ** (n + 1)), "n = 1,2,.."),
        ((1 / (1 + a**2), 1 / (a**2 + 1)), ""),
        ((Sum(s[j] / s[j], j), n), r"s_j \ne 0 for j = 1,..,n"),
        ((s[j] / s[j], 1), r"j = 1,..,n; s_j \ne 0"),
        ((Sum(a, (j, 3, n)), Sum(a + 0, (j, 3, n))), r"n \ge 2"),
        ((Derivative(sqrt(a), a), 1 / (2 * sqrt(a))), "a > 0"),
        ((Derivative(maximum(a, b), a) * 0, 0), r"a - b \ne 0"),
        ((Derivative(maximum(a, 0), a) * 0, 0), r"a \ne 0"),
        ((s[:][m] * 0, 0), r"m = 1,2,..; m \le n"),
        ((Integral(log(z), (z, 0, 1)) * 0, 0), ""),
        ((Integral(log(z), (z, a, a + 1)) * 0, 0), r"\fraca + (a + 1)\, z1 + z > 0 for all z > 0"),
        ((v(u) / v(u), v(u) * 0 + 1), r"v(u) \in \mathbbR^D; v(u)_c' \ne 0 for c' = 1,..,D"),
        ((Integral(z / b, (z, 0, 1)), Integral(z, (z, 0, 1)) / b), r"b \ne 0"),
        ((p(y.at(2)) * 0, 0), r"y = 0,..,K - 1; 2 \le K - 1"),
    ],
    ids=str,
)
def test_what_any_line_needs_for_a_value_is_printed(lines, printed):
    assert conditions(chain(*lines)) == printed


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        (term(sp.tan(a.tree)), r"\cos a \ne 0"),
        (factorial(n - m), r"n, m = 1,2,..; n - m \ge 0"),
        (Derivative(norm(s[:]), s[1]), r"\bigl\lVert (s_1,..,s_n)\bigr\rVert > 0"),
        (1 / bracket(a * b), r"a \ne 0; b \ne 0"),
        (sigmoid(log(a)), "a > 0"),
        (a ** (n - 2), r"n = 1,2,..; a \ne 0"),
        (a**r, r"r > 0; a \ge 0"),
        (Sum(1 / f(x[1]), x[:]), r"f(x_1) \ne 0 for all x"),
        (
            term(sp.Sum(1 / (a + i * j).tree, (j.tree, 1, n.tree), (i.tree, 1, m.tree))),
            r"a + i\, j \ne 0 for i = 1,..,m, j = 1,..,n",
        ),
        (Sum(1 / (j - 2), (j, 3, n)), r"n \ge 2"),
        (Limit(log(z + a), z, 0), "z + a > 0 for all z > 0"),
        (Integral(z, (z, 0, 1 / a)), r"a \ne 0"),
        (Integral(exp(z) * log(a - z), (z, -sp.oo, b)), "a - (b - z) > 0 for all z > 0"),
        (Integral(exp(-z) * log(z + a), (z, b, sp.oo)), "b + z + a > 0 for all z > 0"),
        (Integral(exp(-(z**2)) * log(f(z)), z), "f(z) > 0 for all z"),
    ],
    ids=str,
)
def test_each_kind_of_node_says_what_it_needs(line, printed):
    assert conditions(step(2 * line, line + line)) == printed


def test_a_condition_under_a_limit_is_about_every_point_on_the_way():
    fades = step(Limit(1 / (2 + a**2 + a * exp(-r)), r, sp.oo), 1 / (2 + a**2))
    assert conditions(fades).endswith(r"\ne 0 for all r > 0")
    assert fades.check("numbers", {a: 1}, tolerance=1e-6).holds


def test_a_point_between_the_ends_of_an_integral_is_printed_plainly():
    area = Integral(log(z + a), (z, 0, 1))
    assert conditions(step(2 * area, area + area)).startswith(r"\fracz1 + z + a > 0")


def test_a_mask_must_leave_something():
    mask = sequence("M", j)[:]
    assert r"\ne 0" in conditions(step(Sum(softmax(s[:], mask=mask)[j], j), 1))


@pytest.mark.parametrize(
    ("line", "given"),
    [
        (1 / b, Eq(b, 0)),
        (log(-r), ()),
        (log(term(-1)), ()),
        (log(sin(term(4))), ()),
        (sqrt(-1 - b**2), ()),
        (log(b) + log(-b), ()),
        (Sum(1 / (j - 1), j), ()),
        (v(u)[0], ()),
        (Integral(sqrt(z) ** 2, (z, -1, 0)), ()),
    ],
    ids=str,
)
def test_a_line_that_can_have_no_value_is_refused(line, given):
    with pytest.raises((ContradictionError, StepError)):
        chain(a, a + 0 * line, a, given=given)


def test_a_line_without_a_value_is_not_blamed_on_the_hypotheses():
    with pytest.raises(ContradictionError, match="has no value: it would need b - 1 > 0"):
        chain(a, a + 0 * log(b - 1), given=b < 1)
    with pytest.raises(ContradictionError, match="contradictory hypotheses"):
        chain(a, a + 0 * log(b), given=[b < 1, b > 2])


@pytest.mark.parametrize("zero", [-term(0), 0 * n, n * (2 * term(0)), term(0) ** 2 * n], ids=str)
def test_sympy_may_ask_about_a_written_zero_in_any_order(zero):
    # It picks the order at random, and raises if its answers contradict each other.
    for tree in (zero.tree, decode(encode(zero.tree))):
        assert tree.is_even is not False
        assert tree.is_zero


def test_what_is_never_zero_does_not_exhaust_the_stack(monkeypatch):
    attempt = decide._attempt

    def watched(*arguments):
        try:
            return attempt(*arguments)
        except RecursionError:  # in the page it might have stopped Python
            pytest.fail("the prover went round in a circle")

    monkeypatch.setattr(decide, "_attempt", watched)
    slope = positive("slope")
    with pytest.raises(StepError):
        chain(Limit((b * r + 1) / (slope * r + slope), r, sp.oo), slope / b)


@pytest.mark.parametrize(
    "lemma",
    [
        lambda: divide().at(a=z, b=a, c=0),
        lambda: chain(z, z * b / b, 0, given=Eq(z * b, 0)).at(b=a),
        lambda: step(
            z,
            0,
            given=[Eq(z * b, 0), Eq(b * c, 1)],
            by=chain(z, z * b * c, 0, given=[Eq(z * b, 0), Eq(b * c, 1)]),
        ).at(b=a, c=1 / a),
    ],
    ids=["in the claim", "in a middle line", "in a value"],
)
def test_a_lemma_is_used_only_where_it_has_a_value(lemma):
    with pytest.raises(StepError, match="needs a != 0"):
        step(z, 0, given=Eq(z * a, 0), by=lemma())
    assert r"a \ne 0" in conditions(step(z, 0, given=[Eq(z * a, 0), sp.Ne(a.tree, 0)], by=lemma()))


def test_a_lemma_that_needs_a_value_at_one_index_is_not_summed():
    one = step(s[j] * log(s[j]), log(s[j] ** s[j]), given=s[j] > 0)
    assert "for each j" in conditions(one)
    unit = step(s[j] / s[j], 1)
    assert conditions(step(2 * s[j] / s[j], 2, by=unit)).endswith(r"s_j \ne 0")
    assert "for j" in conditions(step(Sum(s[j] / s[j], j), n, by=unit))


def test_a_name_has_a_value_only_where_its_definition_has():
    inverse = define("f", f(a), 1 / a, label="f")
    assert conditions(inverse) == r"for all a; a \ne 0"
    assert conditions(step(b * f(b), 1, by=inverse)) == r"b \ne 0"
    assert conditions(step(r * f(r), 1, by=inverse)) == "r > 0"
    g = function("g", a)
    doubled = define("g", g(a), 2 * f(a + 1), label="g")
    assert conditions(step((b + 1) * g(b), 2, by=[doubled, inverse])) == r"b + 1 \ne 0"
    assert conditions(step(z * b, c, by=define("z", z, c / b, label="z"))) == r"b \ne 0"
    with pytest.raises((ContradictionError, StepError)):
        step(0 * f(0), 1, by=inverse)


def test_a_name_needs_its_value_inside_itself_and_under_its_own_index():
    assert conditions(step(f(f(b)), b, by=define("f", f(a), 1 / a))) == r"b \ne 0"
    total = define("f", f(m), Sum(1 / s[j], (j, 1, m)))
    printed = conditions(step(Sum(f(j), j) * 0, 0, by=total))
    assert printed == r"s_j' \ne 0 for j = 1,..,n, j' = 1,..,j"


def test_a_hypothesis_does_not_vouch_for_its_own_value():
    assert conditions(step(z * b, 1, by=define("z", z, 1 / b))) == r"b \ne 0"


def test_a_name_has_no_slope_at_the_kink_of_its_definition():
    ramp, g = define("f", f(a), maximum(a, 0)), function("g", a)
    assert conditions(step(Derivative(f(b), b), indicator(b > 0), by=ramp)) == r"b \ne 0"
    later = define("g", g(a), f(a - 1))
    assert conditions(step(Derivative(g(b), b) * 0, 0, by=[ramp, later])) == r"b - 1 \ne 0"
    assert conditions(step(f(b), maximum(b, 0), by=ramp)) == ""


def test_an_induction_may_run_over_an_index():
    early = index("k", 1, n - 1)
    level = Induction(f(j), f(1), over=j, given=Eq(f(early + 1), f(early)))
    level.step.equals(f(j))
    level.step.equals(f(1), by=level.hypothesis)
    assert conditions(level) == "j = 1,..,n; f(k + 1) = f(k) for k = 1,..,n - 1"
    with pytest.raises(StepError, match="is wrong"):
        conditions(Induction(j, 1, over=j, relation="at most"))


def test_an_induction_prints_one_range_for_an_index():
    bound = Induction(Sum(W[j], j), W[j], over=n, relation="at least")
    assert conditions(bound) == "j = 1,..,n; w > 0 everywhere"


def test_a_function_of_a_vector_has_a_value_only_where_its_definition_has():
    share = function("g", s[:])
    first = define("g", share(s[:]), s[1] / Sum(s[j], j), label="g")
    w = sequence("w", j)
    assert r"\ne 0" in conditions(step(share(w[:]) * Sum(w[j], j), w[1], by=first))


def test_an_induction_needs_a_value_at_every_earlier_length():
    def telescope(lhs, rhs, *lines):
        proof = Induction(lhs, rhs, over=n, label="telescope")
        proof.step.equals(lines[0])
        proof.step.equals(lines[1], by=proof.hypothesis)
        return proof

    last = f(n + 1) / f(n + 1)
    ones = telescope(Sum(f(j) / f(j), j), n, Sum(f(j) / f(j), j) + last, n + last)
    assert conditions(ones) == r"f(j) \ne 0 for j = 1,..,n"
    detour = (n - b) / (n - b)
    assert "n' - b" in conditions(telescope(Sum(a, j), n * a, Sum(a, j) + a * detour, n * a + a))


# Ranges and signs


def test_an_index_that_is_given_a_new_range_has_it_where_it_is_free_too():
    w, k = sequence("w", i, sign="positive"), integer("k", 1, n)
    lemma, x = step(w[i], Sum(w[i], i), "at_most"), sequence("x", j, sign="positive")
    instance, early = lemma.at(w=x[j], i=(j, 1, k)), index("j", 1, k)
    with pytest.raises(StepError):
        step(x[j], Sum(x[j], (j, 1, k)), "at_most", by=instance)
    assert "j = 1,..,k" in conditions(step(x[early], Sum(x[early], early), "at_most", by=instance))


def test_a_condition_over_a_longer_range_is_not_cut_down_to_the_sum():
    w = sequence("w", i)
    lemma = step(Sum(w[i], i), 0, "at_least", given=for_all(w[i] >= 0, (i, 0, m)))
    with pytest.raises(ValueError, match="range matters"):
        lemma.at(w=s[j], i=j)


def test_a_sign_at_one_argument_serves_at_that_argument_alone():
    g = function("g", a, sign="positive")
    lemma = step(g(a), sqrt(g(a) ** 2)).at(g=f)
    assert conditions(step(f(a), sqrt(f(a) ** 2), given=f(a) > 0, by=lemma)) == "f(a) > 0"
    for lhs, rhs in ((f(b), sqrt(f(b) ** 2)), (Sum(f(j), j), Sum(sqrt(f(j) ** 2), j))):
        with pytest.raises(StepError):
            step(lhs, rhs, given=f(a) > 0, by=lemma)


def test_a_sign_that_the_proof_did_without_is_not_asked_of_a_value():
    lemma = step((r + 1) ** 2, r**2 + 2 * r + 1)
    assert conditions(lemma) == "" and step((a + 1) ** 2, a**2 + 2 * a + 1, by=lemma.at(r=a))


G, W, K, X = (
    function("g", a, sign="positive"),
    sequence("w", j, sign="positive"),
    integer("k"),
    variable("x", 3),
)


@pytest.mark.parametrize(
    ("make", "printed"),
    [
        (lambda: step(Sum(a, X), 3 * a), "x = 0,..,2"),
        (lambda: step(Sum(a, variable("x", n)), n * a), "x = 0,..,n - 1"),
        (
            lambda: step(Sum(f(y), y), Sum(f(k := variable("k", integer("K", 2))), k)),
            "y, k = 0,..,K - 1",
        ),
        (lambda: step(Sum(1, sequence("x", j, values=X)[:]), 3**n), "x = 0,..,2"),
        (lambda: step(v(u) @ v(u), Sum(v(u)[d] ** 2, d)), r"v(u) \in \mathbbR^D"),
        (lambda: step(K * f(K) ** 2, f(K) ** 2, "at_least"), "k = 1,2,.."),
        (lambda: step(K * s[K] ** 2, s[K] ** 2, "at_least"), "k = 1,2,.."),
        (
            lambda: step(sqrt(G(j) ** 2) + sqrt(G(0) ** 2), G(j) + G(0)),
            "j = 1,..,n; g > 0 everywhere",
        ),
        (lambda: step(sqrt(W[j + 1] ** 2), W[j + 1]), "j = 1,..,n; w > 0 everywhere"),
        (lambda: step(Sum(sqrt(W[j] ** 2), (j, 0, n)), Sum(W[j], (j, 0, n))), "w > 0 everywhere"),
        (
            lambda: step(s[j], Sum(s[j], j), "at_most", given=s[j] >= 0),
            r"j = 1,..,n; s_j \ge 0 for each j",
        ),
    ],
)
def test_each_declaration_that_the_proof_used_is_printed(make, printed):
    assert conditions(make()) == printed


def test_a_sign_that_a_definition_ensures_is_printed_only_outside_its_range():
    weights = define("w", W[j], exp(s[j]), label="w")
    assert conditions(step(log(W[j]), s[j], by=weights)) == "j = 1,..,n"
    outside = step(sqrt(W[0] ** 2) + W[j], W[0] + exp(s[j]), by=weights)
    assert "w > 0 everywhere" in conditions(outside)


def test_a_denominator_that_equals_a_positive_one_needs_no_condition():
    k = integer("k", 1, n)
    whole = Sum(r**j * exp(a * kronecker(j, k)), j)
    assert "ne" not in conditions(chain(1 / whole, 1 / (r**k * (exp(a) - 1) + Sum(r**j, j))))


def test_the_shape_of_a_matrix_is_not_repeated_for_its_rows():
    A, w = function("A", shape=(i, j))(), function("w", shape=j)()
    printed = conditions(chain((A @ w)[i] / n, A[i] @ w / n))
    assert "m \\times n" in printed and "A_i" not in printed


def test_the_values_of_a_summed_sequence_are_given_for_each_entry():
    k, bits = integer("k", 1, n), sequence("b", j, values=variable("b", 2))
    total = Sum(bits[k] * Sum(bits[j], j), bits[:])
    assert "b_j = 0,1" in conditions(chain(2 * total, total + total))


def test_the_notation_page_prints_what_the_code_takes_for_granted():
    page = Path(__file__).parents[2] / "book" / "appendix" / "notation.md"
    words = " ".join(page.read_text(encoding="utf-8").split())
    assert all(convention in words for convention in TAKEN_FOR_GRANTED)


# Hidden arguments and namesakes


def test_a_value_of_a_hidden_argument_is_printed_and_another_letter_is_refused():
    Z = function("Z", depends_on=a)()
    named = define("Z", Z, a**2 + 1, label="z")
    for value, shown in ((7, "Z(7)"), (2 * a, r"Z(2\, a)")):
        at_it = step(Z.subs(a, value), term(value) ** 2 + 1, by=named)
        assert record(at_it)["lines"][0]["left"] == shown
    with pytest.raises(ValueError, match="two different things"):
        step(Z.subs(a, b), b**2 + 1, by=named)
    tilted = distribution(r"\pi", depends_on=a)(y).subs(a, 0)
    assert record(step(tilted, tilted * 1))["lines"][0]["left"] == r"\pi(y; 0)"


def test_a_namesake_in_what_a_step_rests_on_is_refused():
    square = define("a", a, positive("z") ** 2, label="a")
    for named in (square, step(2 * a, a + a, by=square)):
        with pytest.raises(ValueError, match="both named z"):
            step(Derivative(a, z), 0, by=named)
    bound = define("f", f(positive("z")), positive("z"), label="f")
    assert step(f(1) + z, 1 + z, by=bound)


# What is held still


@pytest.mark.parametrize(
    "tie",
    [
        Eq(b, a**2),
        Eq(a**2, b),
        Eq(a, b),
        Eq(exp(b), 2 + a**2),
        Eq(a * b, c),
        Eq(b + a, 1),
        Eq(f(a), b),
        Eq(b, Derivative(f(a), a)),
        [Eq(b, c), Eq(c, a)],
        [Eq(c, b), Eq(c, a)],
        [b <= a, b >= a],
        (b - a) ** 2 <= 0,
    ],
    ids=str,
)
@pytest.mark.parametrize("comes_by", ["given", "by"])
@pytest.mark.parametrize("move", ["slope", "const"])
def test_no_hypothesis_may_tie_what_is_held_still(tie, comes_by, move):
    ties = tie if isinstance(tie, list) else [tie]
    names = {"==": "equal", "<=": "at most", ">=": "at least"}
    stated = [assume("Tie", t.lhs, t.rhs, relation=names[t.rel_op]) for t in ties]
    how = {"given": ties} if comes_by == "given" else {"by": stated}
    with pytest.raises(ValueError, match="treats b as free of a"):
        if move == "slope":
            step(Derivative(a + b, a), 1, **how)
        else:
            step(a + b, a, "shifted", varying=a, **how)


@pytest.mark.parametrize("loose", [a > 0, b > a, b >= a, Eq(a, 1), Eq(b, 2), Eq(c, a * b)], ids=str)
def test_a_hypothesis_that_leaves_room_to_move_is_taken(loose):
    assert step(Derivative(a * b, a), b, given=loose)


@pytest.mark.parametrize(
    ("tie", "held", "mover"),
    [
        (Eq(s[2], s[1] ** 2), s[2], s[1]),
        (Eq(s[1] + s[2], 1), s[2], s[1]),
        (Eq(s[j + 1], 2 * s[j]), s[2], s[1]),
        (Eq(v(u)[2], v(u)[1]), v(u)[2], v(u)[1]),
        (Eq(f(n + 1), 2 * f(n)), f(n + 1), f(n)),
    ],
    ids=str,
)
def test_nor_may_it_tie_one_entry_to_another(tie, held, mover):
    with pytest.raises(ValueError, match="treats the rest of"):
        step(Derivative(held, mover), 0, given=tie)
    assert step(Derivative(3 * mover, mover), 3, given=tie)


def test_a_total_ties_no_entry_to_another():
    assert step(Derivative(Sum(s[j] ** 2, j), s[1]), 2 * s[1], given=Eq(Sum(s[j], j), 1))


def test_a_whole_number_can_be_tied():
    with pytest.raises(ValueError, match="treats m as free of n"):
        step(m + f(n), f(n), "shifted", varying=n, given=Eq(n + m, 10))
    with pytest.raises(ValueError, match="treats n as free of a"):
        step(Derivative(n * a, a), n, given=Eq(a, n))


@pytest.mark.parametrize(
    ("size", "hides_it"), [(V, Sum(1, x[1])), (V, p(x[1])), (D, v(u) @ v(u))], ids=str
)
def test_a_size_cannot_vary_under_what_hides_it(size, hides_it):
    with pytest.raises(ValueError, match=f"b is free of {size}"):
        step(size + b, size, "shifted", varying=size).at(b=hides_it)
    with pytest.raises(ValueError, match=f"lets {size} vary"):
        step(size + b, size, "shifted", varying=size, by=define("b", b, hides_it))
    with pytest.raises(ValueError, match=f"lets {size} vary"):
        step(size + hides_it, size, "shifted", varying=size)


def test_a_slope_in_a_condition_holds_letters_still_too():
    with pytest.raises(ValueError, match="treats b as free of a"):
        step(c, 0, given=[Eq(b, a**2), Eq(c, Derivative(b, a))])


@pytest.mark.parametrize(
    ("lhs", "relation", "rhs"), [(p(y), "proportional", exp(a * y)), (log(p(y)), "shifted", a * y)]
)
def test_a_formula_with_a_constant_ties_its_name(lhs, relation, rhs):
    tilted = choose("A tilt", lhs, rhs, relation=relation, varying=y)
    with pytest.raises(ValueError, match="treats p as free of a"):
        step(Derivative(log(p(y)), a), 0, by=tilted)


def test_the_base_case_of_an_induction_may_not_tie_what_its_step_holds_still():
    proof = Induction(a + 0 * n, a, over=n)
    proof.base.equals(a, by=assume("Tie", b, a**2))
    proof.step.equals(a + Derivative(b, a))
    with pytest.raises(ValueError, match="treats b as free of a"):
        record(proof)


def test_a_slope_of_zero_is_no_tie():
    loss = (a - b) ** 2
    top = condition("At the top", Derivative(loss, a), 0, label="top")
    assert step(0, Derivative(loss, a), by=top).equals(2 * (a - b)) is None


@pytest.mark.parametrize("value", [{"q": p}, {"a": p(y)}, {"a": Sum(p(y) ** 2, y)}], ids=str)
def test_what_a_slope_held_still_cannot_become_what_moves(value):
    with pytest.raises(ValueError, match="is free of p"):
        step(Derivative(a * p(y) * q(y), p(y)), a * q(y)).at(value)


# Totals


TWO = variable("y", 2)
BELL = exp(-((z - a) ** 2))


@pytest.mark.parametrize(
    "table",
    [
        {p(TWO): term(1) / 3},
        {p(y): 2 / integer("K", 2)},
        {p(y): 1},
        {log(p(TWO)): 0},
        {2 * p(TWO): 3},
        {p(TWO, given=X): (1 + TWO) / 4},
        {p(TWO, X): term(1) / 5},
        {p(TWO.at(0)): term(1) / 2, p(TWO.at(1)): term(3) / 4},
        {p(TWO.at(0)): term(1) / 2, p(TWO.at(1)): term(1) / 4},
        {p(X.at(0)): term(1) / 2, p(X.at(1)): term(3) / 4},
        {p(TWO): f(TWO), f(TWO): term(1) / 3},
        {p(z): BELL},
        {p(z): exp(-(z**4))},
        {p(z): BELL / c, c: 2},
        {p(y): term(1) / 2},
        {p(TWO.at(0)): 1},
        {term(1) / 2: p(TWO.at(0)), term(3) / 4: p(TWO.at(1))},
        {log(p(TWO.at(0))): -1, log(p(TWO.at(1))): -1},
        {p(TWO.at(row), X.at(column)): term(1) / 8 for row in range(2) for column in range(3)},
        {p(TWO.at(row), X): term(1) / 2 for row in range(2)},
        {p(TWO.at(0), X.at(0)): term(3) / 4, p(X.at(1), TWO.at(1)): term(3) / 4},
        {p(TWO): b, b: c, c: 2},
        {p(z): exp(-sqrt((z - a) ** 2))},
        {p(z): indicator(z >= 0) * indicator(z <= 2)},
        {p(z): 2 * dirac(z - a)},
        {p(s[j], given=a): exp(-((s[j] - a) ** 2))},
        {p(z, given=r): exp(-r * z**2) / sqrt(term(sp.pi))},
    ],
    ids=str,
)
@pytest.mark.parametrize("state", [assume, choose])
def test_a_formula_for_a_distribution_owes_a_total_of_one(table, state):
    with pytest.raises(ContradictionError):
        step(*next(iter(table.items())), by=state("A table", table, label="table"))


@pytest.mark.parametrize(
    "table",
    [
        {p(z): 1},
        {p(z): c},
        {p(s[1]): 1},
        {p(z): r * exp(-r * z)},
        {log(p(z)): z},
        {p(z): exp(z**2)},
        {p(r): 1 / (1 + r)},
        {p(r): 1 / r**2},
        {p(z, given=a): exp(-(a**2))},
        {p(z, a): exp(-(a**2))},
        {p(z, TWO): term(1) / 2},
    ],
    ids=str,
)
def test_a_density_without_a_total_is_refused(table):
    with pytest.raises(ContradictionError, match="diverges"):
        step(*next(iter(table.items())), by=assume("A table", table, label="table"))


def test_a_density_is_followed_through_its_definition():
    named = assume("A density", p(z), f(z))
    with pytest.raises(ContradictionError, match="diverges"):
        step(p(z), f(z), by=[named, define("f", f(a), exp(-a))])
    assert step(p(z), f(z), by=[named, define("f", f(a), exp(-a) * indicator(a >= 0))])


@pytest.mark.parametrize("given", [Eq(p(TWO), term(1) / 3), p(TWO) <= term(1) / 3], ids=str)
def test_so_does_one_in_given(given):
    with pytest.raises(ContradictionError):
        step(1, Sum(p(TWO), TWO), given=given)


@pytest.mark.parametrize(
    "table",
    [
        {p(TWO): (1 + TWO) / 3},
        {p(y): f(y)},
        {p(TWO.at(0)): term(1) / 4, p(TWO.at(1)): term(3) / 4},
        {p(z): BELL / sqrt(term(sp.pi))},
        {p(z): BELL / c},
        {p(y): term(1) / 2, integer("K", 2): 2},
        {p(TWO.at(row), X.at(column)): term(1) / 6 for row in range(2) for column in range(3)},
        {p(z): exp(-sqrt((z - a) ** 2)) / 2},
        {p(z): c * exp(z) * indicator(z <= 5)},
        {p(z): c * dirac(z)},
        {p(r): c * r**b * exp(-r)},
        {p(r): c / (1 + r) ** b},
        {p(z) - q(z): 0},
        {p(s[j], given=a): exp(-((s[j] - a) ** 2)) / sqrt(term(sp.pi))},
        {p(z, given=r): exp(-r * z**2) * sqrt(r / sp.pi)},
        {p(TWO.at(0)): term(1) / 4},
        {p(z.at(0)): 3, p(z.at(1)): 2},
        {p(y.at(m)): term(1) / 3},
    ],
    ids=str,
)
def test_one_that_can_total_one_is_taken(table):
    assert step(*next(iter(table.items())), by=assume("A table", table, label="table"))


def test_a_name_may_be_defined_piece_by_piece_if_the_pieces_do_not_meet():
    k = integer("k", 1, n)
    early = define("Early", s[index("j", 1, k)], 1)
    assert step(s[1], 1, by=[early, define("Late", s[index("l", k + 1, n)], 2)])
    with pytest.raises(ContradictionError, match="two definitions of s"):
        step(s[1], 1, by=[early, define("Late", s[index("l", k, n)], a)])


@pytest.mark.parametrize(("name", "value"), [(m, term(1) / 2), (r, -1)], ids=str)
def test_a_definition_can_contradict_by_the_kind_of_its_name(name, value):
    with pytest.raises(ContradictionError):
        step(name, b, by=define("A name", name, b)).equals(value, by=assume("b", b, value))


# True steps that a few values cannot refute


def always(lhs, relation, rhs, letter):
    return assume("Everywhere", lhs, rhs, relation=relation, for_every=letter)


@pytest.mark.parametrize(
    ("lhs", "how", "rhs", "by"),
    [
        (c, "equals", sp.pi, assume("A bell", p(z, b), exp(-(z**2) - b**2) / c)),
        (c, "at_least", 1, always(p(z), "at most", c * q(z), z)),
        (Derivative(f(b), b), "equals", 0, always(f(a), "at least", f(b), a)),
        (c, "at_most", 0, [define("f", f(a), a**2), always(f(a), "at least", c, a)]),
        (f(b), "equals", b, theorem("f", f(a), a, citation="A book")),
    ],
    ids=["a normaliser", "an envelope", "a minimum", "a lower bound", "a theorem's letters"],
)
def test_a_hypothesis_about_every_value_is_not_met_at_a_few(lhs, how, rhs, by):
    with pytest.raises(StepError, match="could not be proved"):
        step(lhs, rhs, how, by=by)


# Checks that could not fail


def test_a_hypothesis_gets_no_values_from_itself_or_from_its_consequences():
    guess = assume("A guess", a, b**2, label="guess")
    for source in (guess, step(a, b * b, by=guess), assume("A guess", a, b**2, label="guess")):
        with pytest.raises(ValueError, match="no value is given for a"):
            guess.check("numbers", {b: 3}, using=source)
    twin, halves = define("a", a, b * b), define("a", {a: 2 * c, c: b**2 / 2})
    for source in (twin, halves):
        with pytest.raises(CheckError, match="could not have failed"):
            guess.check("numbers", {b: 3}, using=source)
    assert guess.check("numbers", {b: 3, c: 8}, using=define("a", a, c + 1)).holds


@pytest.mark.parametrize("tolerance", [0.2, 0.5, 0.999])
def test_a_tolerance_keeps_one_digit(tolerance):
    with pytest.raises(ValueError, match="tolerance"):
        assume("Wrong", a, 100 * a).check("numbers", {a: 1.0}, tolerance=tolerance)


def test_rounding_is_no_failure():
    with pytest.raises(ValueError, match="rounding"):
        assume("Right", a, b**2).fails("numbers", {a: 0.01, b: 0.1}, by_at_least=1e-30)


def test_a_case_without_a_value_is_no_check():
    with pytest.raises(CheckError, match="no case"):
        step(log(a) * 2, log(a) + log(a)).check("numbers", {a: Fraction(-1)})


# A value


def test_a_formula_cannot_be_changed():
    with pytest.raises(dataclasses.FrozenInstanceError):
        lemmas.gibbs.formula.given = ()
    with pytest.raises(AttributeError):
        lemmas.gibbs.standing = "theorem"
    assert not hasattr(lemmas.gibbs, "at_least")
    growing = step(a + b, b + a)
    before = growing.formula
    growing.equals(a + b + 0)
    assert len(before.steps) == 1 and before != growing.formula


def test_showing_a_statement_proves_nothing(monkeypatch):
    odd = Induction(Sum(2 * j - 1, j), n**2, over=n, label="odd")
    odd.step.equals(Sum(2 * j - 1, j) + 2 * n + 1)
    odd.step.equals(n**2 + 2 * n + 1, by=odd.hypothesis)
    statements = [odd, step(log(r * W[j]), log(r) + log(W[j])), define("f", f(a), 1 / a)]
    monkeypatch.setattr(decide, "_session", None)
    for statement in statements:
        formula = statement.formula
        assert record(statement) == record(statement) and statement.formula is formula


def test_a_chain_of_results_may_be_long():
    last = step(a + b, b + a)
    for _ in range(1_100):
        last = step(a + b, b + a, by=last)
    assert record(last)["standing"] == "proved"


def test_a_label_is_optional():
    mine = Derivation(a + b)
    with pytest.raises(StepError, match="step 1 of your derivation is wrong"):
        mine.equals(a * b * 7)
    mine.equals(b + a)
    assert mine.label.startswith("own-") and mine.label != define("c", c, a).label


def test_a_step_that_lacks_its_hypothesis_is_told_which():
    apart = assume("Independence", p(X, y), p(X) * p(y), label="apart")
    with pytest.raises(StepError, match=r"holds given Independence \(apart\)"):
        step(p(X, given=y), p(X))
    with pytest.raises(StepError, match="is wrong"):
        step(p(X, given=y), p(y))
    assert step(p(X, given=y), p(X), by=apart)

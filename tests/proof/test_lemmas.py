"""Lemmas and their conditions, induction, and what a page says that a proof needed."""

from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

from nbutils.proof import (
    CheckError,
    Derivation,
    Derivative,
    Eq,
    Induction,
    Integral,
    Product,
    StepError,
    Sum,
    assume,
    define,
    distribution,
    exp,
    function,
    index,
    integer,
    lemmas,
    log,
    p,
    positive,
    real,
    recall,
    sequence,
    sqrt,
    theorem,
)
from nbutils.proof.statements import book
from tests.proof.letters import D, a, b, c, d, j, record, s, step, t, u, v, x

n, r, q = integer("n"), positive("r"), distribution("q")
k, f = index("k", 1, n), function("f", a)
A, B = (sequence(name, j, sign="positive") for name in "AB")


def conditions(statement):
    return record(statement)["conditions"]


def root():
    return step(sqrt(a**2), a, given=a >= 0)


@pytest.fixture
def recalled(monkeypatch):
    def through_a_record(statement):
        monkeypatch.setattr(book, "find_record", lambda label: record(statement))
        return recall(statement.label)

    return through_a_record


@pytest.mark.parametrize(
    ("lhs", "rhs", "printed"),
    [
        (sqrt(r**2), r, ["r > 0"]),
        (r + r, 2 * r, []),
        (r / r, 1, ["r > 0"]),
        (
            log(A[j] * r),
            log(A[j]) + log(r),
            [r"j = 1,\dots,t - 1", r"A_{j} > 0 \text{ for all } j", "r > 0"],
        ),
        (Sum(s[j], j), s[1] + Sum(s[j], (j, 2, t - 1)), [r"t \ge 2"]),
        (Sum(2 * s[j], j), 2 * Sum(s[j], j), []),
        (Sum(A[j], j) ** 2, Sum(A[j], j) * Sum(A[j], j), []),
        ((a**n) ** 2, (a**2) ** n, [r"n = 1,2,\dots"]),
        (sqrt(Sum(A[j], j) ** 2), Sum(A[j], j), [r"A_{j} > 0 \text{ for all } j"]),
        (s[integer("m", 1, n)] * 1, s[integer("m", 1, n)], [r"m = 1,\dots,n"]),
    ],
)
def test_the_page_shows_the_signs_and_bounds_that_the_proof_needs(lhs, rhs, printed):
    shown = step(lhs, rhs)
    assert conditions(shown) == printed
    assert all(part in shown._repr_mimebundle_()["text/latex"] for part in conditions(shown))


def test_it_shows_each_for_every_and_what_was_given_or_inherited():
    assert conditions(define("f", f(a), a**2, label="f")) == [r"\text{for all } a"]
    assert conditions(assume("f", f(a), a**2, label="f")) == []
    same = assume("same", p(x[t], given=x[j]), p(x[t]), label="same")
    assert conditions(same) == [r"\text{for all } x", r"j = 1,\dots,t - 1"]
    assert conditions(root()) == [r"a \ge 0"]
    cited = theorem("t", f(r), 0, label="t", citation="A book")
    assert conditions(step(2 * f(r), 0, by=cited)) == ["r > 0"]
    assert conditions(step(2 * f(r), 0, by=cited.at(r=r))) == ["r > 0"]


def test_no_sign_or_range_is_said_twice():
    w = sequence("w", j, sign="nonnegative")
    strict = step(exp(log(w[j])), w[j], given=w[j] > 0)
    assert conditions(strict) == [r"j = 1,\dots,t - 1", r"w_{j} > 0 \text{ for } \text{each } j"]
    between = step(Sum(sqrt(s[j] ** 2), j), Sum(s[j], j), given=[s[j] >= 0, s[j] <= 1])
    assert conditions(between) == [
        r"s_{j} \ge 0 \text{ and } s_{j} \le 1 \text{ for } j = 1,\dots,t - 1"
    ]


def test_a_sign_that_a_definition_does_not_ensure_follows_every_result():
    first = step(sqrt(a**2), sqrt(r**2), by=(named := define("r", r, a, label="r")))
    first.equals(r)
    first.equals(a, by=named)
    assert conditions(step(2 * sqrt(a**2), 2 * a, by=first)) == ["r > 0"]
    sure = step(a, log(r), by=(named := define("r", r, exp(a), label="r")))
    sure.equals(a, by=named)
    assert conditions(step(2 * a, a + a, by=sure)) == []


def test_a_lemma_that_was_given_no_values_says_so():
    with pytest.raises(StepError, match=r"letters of log-bound their values, with \.at"):
        step(log(r + 1), r + 2, by=lemmas.log_bound)


def test_using_a_result_proves_its_conditions():
    with pytest.raises(StepError, match="cannot use step, which needs a >= 0"):
        step(sqrt(a**2), a, by=root())
    with pytest.raises(StepError, match="needs b - 1 >= 0"):
        step(sqrt((b - 1) ** 2), b - 1, by=root().at({a: b - 1}))
    cited = theorem("t", f(a), 0, given=[a > 1], label="t", citation="A book")
    step(f(b), 0, by=cited.at(a=b), given=b > 2)
    step(f(b), 0, by=[cited.at(a=b), assume("b", b, 2, relation="at least", label="b")])
    with pytest.raises(StepError, match="needs b > 1"):
        step(f(b), 0, by=cited.at(a=b), given=b >= 1)


def test_a_chain_through_an_index_needs_its_range_not_to_be_empty():
    def through(letter):
        both = assume("both", {a: f(letter), b: f(letter)}, label="both")
        chain = step(a, f(letter), by=both)
        chain.equals(b, by=both)
        return chain

    assert r"t \ge 2" in conditions(through(j))
    assert r"n \ge 2" in conditions(late := through(index("k", 2, n)))
    with pytest.raises(StepError, match="needs n >= 2"):
        step(a, b, by=late)


def test_a_result_is_not_stretched_past_a_letter_that_its_length_bounds():
    m, G = integer("m", 1, n), function("G", n)
    room = define("G", G(n), sqrt((n - m) ** 2), label="g")
    with pytest.raises(StepError):
        step(G(1), 1 - m, by=step(G(n), n - m, by=room))


def test_two_lemmas_cannot_vouch_for_each_other():
    first = step(b, a, given=Eq(a, b))
    with pytest.raises(StepError, match="cannot use"):
        step(b, a, by=[first, step(a, b, given=Eq(b, a))])


@pytest.mark.parametrize(
    ("lemma", "values", "needs"),
    [
        ("log_bound", {"u": a}, "a > 0"),
        ("log_bound", {"u": s[j]}, r"s\[j\] > 0"),
        ("geometric_series", {"gamma": 2, "n": r}, "r to be a whole number"),
        ("geometric_series", {"gamma": 2, "n": t - 3}, "t - 3 >= 0"),
        ("geometric_series", {"gamma": r}, "r != 1"),
        ("gaussian_mean", {"mu": sqrt(a)}, "a >= 0"),
        ("gaussian_mean", {"mu": sp.I}, "to be a real number"),
        ("gibbs", {"p": A[j], "q": B[j], "i": j}, "== 1"),
        ("gibbs", {"p": s[j], "q": B[j], "i": j}, r"s\[j\] > 0"),
        ("jensen", {"w": A[j], "u": B[j], "i": (j, 1, t - 2)}, "t - 2 >= 1"),
    ],
)
def test_a_value_must_meet_its_letters_declaration(lemma, values, needs):
    with pytest.raises(StepError, match=needs):
        step(a, a, by=getattr(lemmas, lemma).at(values))


@pytest.mark.parametrize(
    ("first", "second", "over", "totals"),
    [
        (A[j], B[j], j, [Eq(Sum(A[j], j), 1), Eq(Sum(B[j], j), 1)]),
        (q(u), p(u, given=x[1]), u, []),
        (q(x[:], u), p(x[:], u), (x[:], u), []),
    ],
)
def test_gibbs_holds_over_any_finite_range(recalled, first, second, over, totals):
    limits = over if isinstance(over, tuple) else [over]
    own, cross = (Sum(first * log(inner), *limits) for inner in (first, second))
    for gibbs in (lemmas.gibbs, recalled(lemmas.gibbs)):
        instance = gibbs.at(p=first, q=second, i=over)
        used = record(step(own, cross, "at_least", by=instance, given=totals))["lines"][0]["uses"]
        assert record(lemmas.gibbs)["form"].endswith(used[0]["digest"])
    with pytest.raises(StepError):
        step(own, cross, "at_most", by=instance, given=totals)


def test_a_function_is_replaced_by_a_formula_and_nothing_is_captured():
    g = function("g", k)
    linear = theorem("t", f(Sum(g(k), k)), Sum(f(g(k)), k), label="t", citation="A book")
    assert step(linear.at({g(k): k**2}).rhs, Sum(f(k**2), k))
    assert step(linear.at({f: exp, g: s}).lhs, exp(Sum(s[k], k)))
    series = lemmas.geometric_series.at(gamma=index("k", 2, n), n=3)
    assert step(series.lhs, 1 + index("k", 2, n) + index("k", 2, n) ** 2)
    z = lemmas.gaussian_mean.letters.z
    assert step(lemmas.gaussian_mean.at(mu=z).rhs, z)
    assert lemmas.gaussian_mean.at(mu=z).lhs.tree.args[1][0] != z.tree


def slope():
    return step(Derivative(a * b * f(c), a), b * f(c))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: slope().at(b=a), "b is free of a"),
        (lambda: slope().at({f(c): a * c}), "f is free of a"),
        (lambda: slope().at(a=b), "only a new letter"),
        (lambda: slope().at(a=2), "only a new letter"),
        (lambda: step(a + b, a, "shifted", varying=a).at(b=a), "b is free of a"),
        (lambda: step(a, 0, by=assume("z", a, 0, label="z")).at(a=b), "rests on z"),
        (lambda: step(v(u) @ v(u), Sum(v(u)[d] ** 2, d)).at({D: 1}), "size of a vector"),
        (lambda: step(Sum(s[k], k) + n, n + Sum(s[k], k)).at(k=j, s=A), "range matters"),
        (lambda: step(Sum(k * s[k], k), Sum(s[k] * k, k)).at(k=j, s=A), "range matters"),
        (lambda: recall("elsewhere", a, b).at(a=c), "written out"),
        (lambda: root().at(a=v(u)), "shapes differ"),
        (lambda: root().at(z=1), "whose letters are a"),
        (lambda: root().at(a=b).at(b=c), "all at once"),
        (lambda: Derivation(a, given=root(), label="x"), "name step in by="),
        (lambda: lemmas.gibs, "the library has"),
    ],
)
def test_an_instance_that_could_be_false_is_refused(misuse, message):
    with pytest.raises((ValueError, TypeError, AttributeError), match=message):
        misuse()


def test_a_sign_under_an_integral_is_needed_at_every_point():
    h = function("h", a, sign="positive")
    area = theorem("t", Integral(h(a), a), 0, relation="at least", label="t", citation="A book")
    step(Integral(exp(-(b**2)), b), 0, "at_least", by=area.at({h(a): exp(-(a**2))}))
    with pytest.raises(StepError, match="cannot use"):
        step(Integral(a, a), 0, "at_least", by=area.at({h(a): a}), given=a > 0)


def test_a_recall_keeps_its_conditions_and_what_it_rests_on(recalled):
    assert conditions(recalled(root())) == conditions(root())
    with pytest.raises(StepError, match="needs a >= 0"):
        step(sqrt(a**2), a, by=recalled(root()))
    zero = recalled(step(a, 0, by=assume("z", a, 0, label="z")))
    with pytest.raises(ValueError, match="rests on z"):
        zero.at(a=b)
    with pytest.raises(ValueError, match="contradictory"):
        step(1, a, by=assume("one", a, 1, label="one")).equals(0, by=zero)
    assert record(recall("step", sqrt(a**2), a))["form"] != record(root())["form"]


THIRDS = [Fraction(1, 3), Fraction(2, 3)]
NUMBERS = {
    "log_bound": {"u": 0.3},
    "gibbs": {"n": 2, "p": THIRDS, "q": THIRDS[::-1]},
    "jensen": {"n": 2, "w": THIRDS, "u": [5, 1]},
    "geometric_series": {"n": 6, "gamma": Fraction(-3, 2)},
    **{f"gaussian_{name}": {"mu": 0.5, "sigma": 2} for name in ("total", "mean", "variance")},
}


@pytest.mark.parametrize("name", lemmas.__all__)
def test_each_lemma_holds_on_numbers_and_says_whether_it_is_cited(name):
    lemma = getattr(lemmas, name)
    values = {getattr(lemma.letters, letter): value for letter, value in NUMBERS[name].items()}
    assert lemma.check("small numbers", values, tolerance=1e-9).holds
    is_cited = name == "log_bound" or name.startswith("gaussian")
    assert (lemma.standing, bool(lemma.citation)) == ("theorem" if is_cited else "proved", is_cited)


def test_numbers_that_break_a_condition_check_nothing():
    letters = lemmas.gibbs.letters
    with pytest.raises(CheckError, match="no case"):
        lemmas.gibbs.check("too much", {letters.n: 2, letters.p: THIRDS, letters.q: np.ones(2)})


def powers(claim=2**n, **options):
    """f(1) = 2 and f(n + 1) = 2 f(n), which no rule can guess."""
    start = assume("start", f(1), 2, label="start")
    double = assume("double", f(n + 1), 2 * f(n), label="double", **options)
    proof = Induction(f(n), claim, over=n, label="powers")
    proof.base.equals(2, by=start)
    proof.step.equals(2 * f(n), by=double)
    proof.step.equals(2 * claim, by=proof.hypothesis)
    return proof


def test_an_induction_is_shown_as_its_claim_a_base_case_and_a_step():
    proof = powers(for_every=n)
    entry = record(proof)
    assert [line.get("part") for line in entry["lines"]] == [None, *["base"] * 2, *["step"] * 3]
    assert [line["left"] for line in entry["lines"] if line["left"]] == ["f(n)", "f(1)", "f(n + 1)"]
    assert (entry["standing"], entry["hypotheses"]) == ("proved", ["start", "double"])
    assert "Base case" in proof._repr_mimebundle_()["text/latex"]
    step(f(5), 32, by=proof.at(n=5))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: powers(3 * 2**n, for_every=n), "base case of powers is wrong"),
        (lambda: powers(2 * n, for_every=n), "induction step of powers is wrong"),
        (lambda: powers(), "needs double for every n"),
        (lambda: Induction(f(n), 0, over=n, label="bare"), "base case"),
    ],
)
def test_an_induction_with_a_gap_is_never_shown_or_used(attempt, message):
    proof = attempt()
    assert "proved" not in repr(proof)
    for use in (proof._repr_mimebundle_, lambda: step(a, a, by=proof)):
        with pytest.raises((StepError, ValueError), match=message):
            use()


def test_the_hypothesis_holds_only_in_the_step_and_at_one_length():
    proof = Induction(f(k), 0, over=k, label="zero")
    for misuse in (
        lambda: step(f(k), 0, by=proof.hypothesis),
        lambda: proof.base.equals(0, by=proof.hypothesis),
        lambda: proof.hypothesis.at(k=1),
    ):
        with pytest.raises(ValueError, match="only inside|as they stand"):
            misuse()
    with pytest.raises(StepError):
        proof.step.equals(0, by=proof.hypothesis)
    with pytest.raises(ValueError, match="may not speak of n"):
        Induction(f(n), 0, over=n, given=n < 3, label="few")
    with pytest.raises(ValueError, match="least value"):
        Induction(f(a), 0, over=a, label="real")


def test_an_induction_is_final_once_shown_and_is_no_part_of_its_own_proof():
    proof = powers(for_every=n)
    with pytest.raises(ValueError, match="its own proof"):
        proof.step.equals(2 ** (n + 1), by=proof)
    record(proof)
    for part in (proof.base, proof.step):
        with pytest.raises(ValueError, match="already shown"):
            part.equals(part.rhs + 0)


def test_the_two_parts_of_an_induction_must_hold_together():
    proof = Induction(a + 0 * n, a, over=n)
    proof.base.equals(a, by=assume("One", b, 1))
    proof.step.equals(a, by=assume("Two", b, 2))
    with pytest.raises(ValueError, match="contradictory"):
        record(proof)


@pytest.mark.parametrize(
    ("claim", "options", "message"),
    [
        ((v(u) @ v(u) + D, D + v(u) @ v(u)), {"over": D}, "size of a vector"),
        ((a, a), {"over": n}, "of the claim"),
        ((n, n), {"over": n, "relation": "shifted"}, "relation is one of"),
        ((n * r, n * real("r")), {"over": n}, "two different things"),
    ],
)
def test_what_cannot_be_an_induction_is_refused_at_once(claim, options, message):
    with pytest.raises(ValueError, match=message):
        Induction(*claim, **options)


def test_an_inequality_by_induction():
    proof = Induction(Product(1 + r, k), 1 + n * r, over=n, relation="at least", label="bernoulli")
    proof.step.equals((1 + r) * Product(1 + r, k))
    proof.step.at_least((1 + r) * (1 + n * r), by=proof.hypothesis)
    assert record(proof)["lines"][0]["right"].startswith(r"\ge")
    with pytest.raises(ValueError, match="cannot show"):
        Induction(n, 1, over=n, label="equal").step.at_least(1)


def test_plain_sympy_letters_serve_too():
    m, y = sp.Symbol("m", integer=True, positive=True), real("y")
    proof = Induction(Sum(y, (k, 1, m)), m * y, over=m, label="plain")
    assert record(proof)["standing"] == "proved"

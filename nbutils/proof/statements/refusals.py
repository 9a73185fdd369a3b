"""Why a step is refused, in words that say what to do about it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

from nbutils.proof.errors import ContradictionError, StepError
from nbutils.proof.prover.attempts import allowing
from nbutils.proof.prover.decide import prove
from nbutils.proof.statements.failure import step_error
from nbutils.proof.statements.formula import Citation, Formula
from nbutils.proof.statements.letters import free_in, parts_of
from nbutils.proof.syntax import nodes
from nbutils.proof.syntax.claims import Claim, Hypothesis
from nbutils.proof.verdicts import Verdict, judge

#: The hypotheses and recalled statements that are still in use, by label and oldest first.
AT_HAND: WeakValueDictionary[str, Formula] = WeakValueDictionary()
WORK_FOR_A_HINT = 1_500


def of_a_step(where: str, claim: Claim, verdict: Verdict, cited: Sequence[Citation]) -> StepError:
    present = set(free_in(claim.lhs, claim.rhs))
    for known in list(AT_HAND.values()):
        if _would_prove(known, claim) and not any(known == used.origin for used in cited):
            return StepError(
                f"{where} does not follow by itself, but it holds given {known.title} "
                f"({known.label}): name that statement in by="
            )
    for used, origin, _ in cited:
        hint = f"Give the letters of {used.label} their values, with .at(...)."
        tells = not present.isdisjoint(parts_of(nodes.Head, *used.sides))
        if used is origin and used.standing == "theorem" and tells and verdict.counterexample:
            verdict = Verdict("undecided", explanation=hint)  # it may break it at other values
        elif used.is_result and present.isdisjoint(free_in(*used.sides)):
            verdict = replace(verdict, explanation=f"{verdict.explanation.rstrip('.')}. {hint}")
    return step_error(where, claim, verdict)


def _would_prove(known: Formula, claim: Claim) -> bool:
    has_a_constant_to_lend = set(claim.varying) <= set(known.varying or claim.varying)
    is_related = not set(free_in(claim.lhs, claim.rhs)).isdisjoint(free_in(*known.sides))
    if known.owed or not is_related or not has_a_constant_to_lend:
        return False
    helped = replace(claim, given=(*claim.given, *known.facts))
    with allowing(WORK_FOR_A_HINT):
        is_proved = prove(helped.asked).proved
    with suppress(ContradictionError):
        return is_proved and bool(judge(helped))
    return False


def of_a_use(where: str, label: str, unmet: Hypothesis, claim: Claim) -> StepError:
    wanted = str(unmet) + "".join(f" for all {letter}" for letter in unmet.general)
    verdict = judge(claim) if unmet.op in ("==", ">=", "<=") else Verdict("undecided")
    return StepError(
        f"{where} cannot use {label}, which needs {wanted}\n"
        + (f"  counterexample: {verdict.explanation}\n" if verdict.status == "refuted" else "")
        + "  Declare a sign, add it to given=, or name in by= a statement that shows it. "
        + "To use it for other letters, give them with .at(...)."
    )

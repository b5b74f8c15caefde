"""Saying why a classifier gave a label."""

from dataclasses import replace

from dimseg.classifiers.ripper import Rule


def premise(rule: Rule) -> str:
    """The rule's conditions, with words shown bare: ``(yeah) and (duration <= 0.44)``."""
    conditions = (
        replace(
            each,
            feature=each.feature.removeprefix("word="),
            value=float(f"{each.value:.6g}") if isinstance(each.value, float) else each.value,
        )
        for each in rule.conditions
    )
    return " and ".join(map(str, conditions)) or "otherwise"

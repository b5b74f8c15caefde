"""Saying why a classifier gave a label."""

from dataclasses import replace

from dimseg.classifiers.ripper import Rule


def premise(rule: Rule) -> str:
    """The rule's conditions, with words shown bare: ``(yeah) and (duration <= 0.44)``."""
    conditions = (
        replace(
            condition,
            feature=condition.feature.removeprefix("word="),
            value=float(f"{condition.value:.6g}")
            if isinstance(condition.value, float)
            else condition.value,
        )
        for condition in rule.conditions
    )
    return " and ".join(map(str, conditions)) or "otherwise"

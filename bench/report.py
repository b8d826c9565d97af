"""Prints figures beside their targets, as Markdown tables."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    bound: float
    is_upper: bool

    def verdict(self, ratio: float) -> str:
        met = ratio <= self.bound if self.is_upper else ratio >= self.bound
        return f"{'≤' if self.is_upper else '≥'} {self.bound:g}{'' if met else ', MISSED'}"


def at_most(bound: float) -> Target:
    return Target(bound, is_upper=True)


def at_least(bound: float) -> Target:
    return Target(bound, is_upper=False)


def heading(title: str, peer: str) -> None:
    print(f"\n## {title}\n\n| Measure | vcs | {peer} | Ratio | Target |\n|---|--:|--:|--:|---|", flush=True)


def quantity(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def row(measure: str, ours: float, theirs: float, unit: str, target: Target | None = None) -> None:
    ratio = ours / theirs
    verdict = target.verdict(ratio) if target else ""
    shown = f"{ratio:.2f}" if ratio >= 0.1 else f"{ratio:.3f}"
    print(f"| {measure} | {quantity(ours, unit)} | {quantity(theirs, unit)} | {shown} | {verdict} |", flush=True)

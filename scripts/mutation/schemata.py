"""Rewrites a source file so that it holds many mutants, each behind a run-time switch.

Mutant schemata: Untch, Offutt and Harrold, "Mutation analysis using mutant schemata", ISSTA 1993.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scripts.mutation.mutants import LARGE_SIZE, Mutant, find_closing_parenthesis, mask_text

# The file that VERIKERN_SWITCHES names has two bytes for each mutant: whether it is active, and
# whether it was reached. All processes of a run map it, so a crash loses nothing.
SWITCH_HEADER = """#pragma once
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
inline volatile char* verikern_switches;
[[gnu::constructor(101)]] static void map_switches() {
  if (verikern_switches != nullptr) return;
  const int file = open(getenv("VERIKERN_SWITCHES"), O_RDWR);
  const auto size = lseek(file, 0, SEEK_END);
  verikern_switches = (char*)mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}
inline bool is_mutant_active(int index) {
  verikern_switches[2 * index + 1] = 1;
  return verikern_switches[2 * index];
}
"""
# What ends an expression on either side. clang-format makes the spaces reliable.
DELIMITER = re.compile(r"[,;]| [-+*/%&|^]?=(?=\s)| [<>]{2}=| [?:](?=\s)|\b(?:return|else|case)\b")
# The end of a block, or of the head of an `if` or a loop, before the next statement.
STATEMENT_BOUNDARY = re.compile(r"[)}]\s+(?:[\w(]|\*\S)")
COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//[^\n]*')


@dataclass(frozen=True)
class Switch:
    """Replaces text[start:end], given that text with the switches inside it."""

    start: int
    end: int
    wrap: Callable[[str], str]


def _mask_template_arguments(code: str) -> str:
    """Their commas do not end an expression."""
    pattern = re.compile(r"(?<=\w)<[^<>;{}]*>")
    while (masked := pattern.sub(lambda match: "_" * len(match[0]), code)) != code:
        code = masked
    return code


def _find_boundary(code: str, position: int, step: int) -> int:
    """The end, in the direction of `step`, of the largest operand of no comma or assignment."""
    opening, closing = ("([{", ")]}")[::step]
    depth = 0
    while 0 <= position < len(code):
        depth += (code[position] in opening) - (code[position] in closing)
        delimiter = DELIMITER.match(code, position) if depth == 0 else None
        if depth < 0 or delimiter:
            return position if step > 0 else delimiter.end() if delimiter else position + 1
        if step < 0 and depth == 1 and STATEMENT_BOUNDARY.match(code, position):
            return position + 1
        position += step
    return max(position, 0)


def _find_expression(code: str, mutant: Mutant) -> tuple[int, int]:
    """The bounds of an expression that contains the edit."""
    start, end, _ = mutant.edit
    if mutant.kind == "constant":
        return start, end
    # The scan starts before the operator's space, since += is itself a delimiter.
    is_assignment = code[start:end] in ("+=", "-=")
    left = _find_boundary(code, start - (2 if is_assignment else 1), -1)
    right = _find_boundary(code, end, 1)
    while is_assignment and code[right] == " ":
        right = _find_boundary(code, right + 2, 1)
    return left, right


def is_deleted_condition(mutant: Mutant) -> bool:
    return mutant.kind == "check" and "if (false) if (" in mutant.after


def _make_switch(text: str, code: str, mutant: Mutant, index: int) -> Switch:
    is_active = f"is_mutant_active({index})"
    start, end, replacement = mutant.edit
    # These two read their switch only where the mutant behaves differently.
    if mutant.kind == "large":
        size = replacement.split("(", 1)[1].removesuffix(f" > {LARGE_SIZE})")
        change = f" - ({size} > {LARGE_SIZE} && {is_active})"
        return Switch(start - len(size), end, lambda original: original + change)
    if is_deleted_condition(mutant):
        left, right = start + len("if ("), find_closing_parenthesis(code, start + len("if ("))
        left = max(left, code.rfind(";", left, right) + 1)
        return Switch(left, right, lambda original: f"({original}) && !{is_active}")
    if mutant.kind == "check":
        return Switch(start, start, lambda _: f"if (!{is_active}) ")
    # After a switch around a whole disjunction, && would bind to more than it does in the mutant.
    if mutant.kind == "tier" and "||" not in code[_find_boundary(code, start - 1, -1) : start]:
        change = re.sub("true$", is_active, re.sub("false$", f"!{is_active}", replacement))
        return Switch(start, start, lambda _: change)
    left, right = _find_expression(code, mutant)
    # On one line, so that the compiler's line numbers stay those of the source.
    mutated = COMMENT.sub(r"\1", text[left:start] + replacement + text[end:right])
    mutated = mutated.replace("\n", " ")
    return Switch(left, right, lambda original: f" ({is_active} ? ({mutated}) : ({original}))")


def _render(text: str, start: int, end: int, switches: list[Switch]) -> str:
    """Consumes the leading switches that lie within text[start:end]."""
    pieces = []
    while switches and switches[0].end <= end and switches[0].start < end:
        switch = switches.pop(0)
        pieces += [text[start : switch.start]]
        pieces += [switch.wrap(_render(text, switch.start, switch.end, switches))]
        start = switch.end
    return "".join(pieces) + text[start:end]


def insert_switches(
    text: str, mutants: Sequence[tuple[int, Mutant]], always_active: Mutant | None = None
) -> str:
    """`mutants` are of this text, each with the index of its switch."""
    code = _mask_template_arguments(mask_text(text))
    # At the end of one condition, && must come before ||.
    ordered = sorted(mutants, key=lambda item: item[1].edit)
    switches = [_make_switch(text, code, mutant, index) for index, mutant in ordered]
    if always_active is not None:
        start, end, replacement = always_active.edit
        switches.append(Switch(start, end, lambda _: replacement))
    switches.sort(key=lambda switch: (switch.start, switch.start != switch.end, -switch.end))
    return _render(text, 0, len(text), switches)

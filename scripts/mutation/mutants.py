"""Finds the mutants of C++ source, and draws from them by seed.

The patterns rely on clang-format, which puts spaces around a binary operator and none around a
template's brackets. A mutant that does not compile is discarded later.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

# An edit replaces text[start:end].
Edit = tuple[int, int, str]

NOT_RUN_TIME_CODE = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | "(?:\\.|[^"\\\n])*" | (?<!\w)'(?:\\.|[^'\\\n])+'
    | ^[ \t]*\#(?:\\\n|[^\n])* | \b(?:static_assert|VERIKERN_ASSERT|corrupt_candidate)\b[^;]*
    | (?<=\.check_budget\()[^;]*(?=\);) | (?<=\.consume_work\()[^;]*(?=\);)
    | (?<=\.add_work\()[^;]*(?=\);)
    | \[\[.*?\]\]""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
COMPARISONS = {
    "<": ["<=", ">="],
    "<=": ["<", ">"],
    ">": [">=", "<="],
    ">=": [">", "<"],
    "==": ["!="],
    "!=": ["=="],
}
COMPARING_CALLS = {
    "Lt": ["Le", "Ge"],
    "Le": ["Lt", "Gt"],
    "Gt": ["Ge", "Le"],
    "Ge": ["Gt", "Lt"],
    "Eq": ["Ne"],
    "Ne": ["Eq"],
    "Min": ["Max"],
    "Max": ["Min"],
    "min": ["max"],
    "max": ["min"],
}
SIGNS = {"+": ["-"], "-": ["+"], "+=": ["-="], "-=": ["+="]}
SIGNED_CALLS = {
    "Add": ["Sub"],
    "Sub": ["Add"],
    "MulAdd": ["NegMulAdd"],
    "NegMulAdd": ["MulAdd"],
    "Neg": [""],
    "Abs": [""],
    "abs": [""],
    "fabs": [""],
}
ROUNDING_CALLS = {"next_up": [""], "next_down": [""]}
# A call with an argument, which is not the declaration of a parameter.
CALL = re.compile(r"\b(\w+::)?(\w+)(?=\((?!\)|[\w:<>]+ \w+[,)]))")
NUMBER = re.compile(r"(?<![\w.])\.?\d(?:[eEpP][+-]|[\w.'])*")
REJECTION = re.compile(r"\s*\{?\s*(?:fail\(|reject_\w+\(|return (?:std::nullopt|false);)")
CHECKING_CALL = re.compile(
    r"^ +(?=(?:call_?\.check_budget|(?:require|validate|check|verify)_\w+)\()", re.MULTILINE
)
BOUND_DEFINITION = re.compile(
    r"\b(?:double|auto|Scalar|T) \w*(?:error|radius|margin|bound|bytes)\w* =\s+(?!0;)([^;,{]+);"
)
SIZE_LOOP = re.compile(
    r"\bfor \([^;]*; \w+ < ((?:\w+\.)?(?:rows|n|count|row_count|size)_?(?:\(\))?); \+\+"
)
DECLARATION = re.compile(r"[\w:<>&* ]+ (\w+) =\s[^;]*")
LARGE_SIZE = 2000
# A tier's condition is at most this many lines from its `record_tier`.
TIER_LINES = 3


@dataclass(frozen=True)
class Mutant:
    path: str
    line: int
    kind: str
    before: str
    after: str
    edit: Edit
    # Stable under edits elsewhere in the file, so that a mutant can be recorded as equivalent.
    key: str

    @property
    def family(self) -> str:
        return Path(self.path).parts[1]

    def apply(self, text: str) -> str:
        start, end, replacement = self.edit
        return text[:start] + replacement + text[end:]


def _mutate_operators(code: str, table: dict[str, list[str]]) -> Iterator[Edit]:
    for match in re.finditer(r"(?<= )[-+<>=!]+(?=\s)", code):
        for replacement in table.get(match[0], []):
            yield match.start(), match.end(), replacement


def _mutate_calls(code: str, table: dict[str, list[str]]) -> Iterator[Edit]:
    for match in CALL.finditer(code):
        for replacement in table.get(match[2], []):
            yield match.start(2 if replacement else 0), match.end(), replacement


def _mutate_comparisons(code: str) -> Iterator[Edit]:
    yield from _mutate_operators(code, COMPARISONS)
    yield from _mutate_calls(code, COMPARING_CALLS)


def _mutate_signs(code: str) -> Iterator[Edit]:
    yield from _mutate_operators(code, SIGNS)
    yield from _mutate_calls(code, SIGNED_CALLS)
    for match in re.finditer(r"(?<=[\s(\[{])-(?=[\w(])", code):
        yield match.start(), match.end(), ""


def _mutate_constants(code: str) -> Iterator[Edit]:
    for match in NUMBER.finditer(code):
        hexadecimal = match[0].lower().startswith("0x")
        real = re.search("[.pP]" if hexadecimal else "[.eE]", match[0])
        zero = re.fullmatch(r"[0.]+[fuUlL]*", match[0])
        for change in ["+ 1"] if zero else ["* 2", "/ 2"] if real else ["+ 1", "- 1"]:
            yield match.start(), match.end(), f"({match[0]} {change})"


def _mutate_roundings(code: str) -> Iterator[Edit]:
    yield from _mutate_calls(code, ROUNDING_CALLS)
    for match in re.finditer(r"\b\w+\.error\b(?! [-+]?= |\.message)", code):
        yield match.start(), match.end(), f"({match[0]} - {match[0]})"


def find_closing_parenthesis(code: str, start: int) -> int:
    """`start` is just past the opening one."""
    end, depth = start, 1
    while depth:
        depth += {"(": 1, ")": -1}.get(code[end], 0)
        end += 1
    return end - 1


def _delete_checks(code: str) -> Iterator[Edit]:
    for match in re.finditer(r"(?<!else )\bif \(", code):
        if REJECTION.match(code, find_closing_parenthesis(code, match.end()) + 1):
            yield match.start(), match.start(), "if (false) "
    for match in CHECKING_CALL.finditer(code):
        yield match.end(), match.end(), "if (false) "


def _divide_bounds(code: str) -> Iterator[Edit]:
    for match in BOUND_DEFINITION.finditer(code):
        yield match.start(1), match.end(1), f"({match[1]}) / 1000"
    for match in re.finditer(r"\binflate_upper_bound\((?![\w:<>]+ \w+[,)])", code):
        end = find_closing_parenthesis(code, match.end())
        yield end + 1, end + 1, " / 1000"


def _shorten_long_loops(code: str) -> Iterator[Edit]:
    for match in SIZE_LOOP.finditer(code):
        yield match.end(1), match.end(1), f" - ({match[1]} > {LARGE_SIZE})"


def _mutate_tiers(code: str) -> Iterator[Edit]:
    tier_lines = [
        code.count("\n", 0, match.start()) for match in re.finditer(r"\brecord_tier\(", code)
    ]
    for match in re.finditer(r"\bif \(", code):
        line = code.count("\n", 0, match.start())
        if all(abs(line - tier_line) > TIER_LINES for tier_line in tier_lines):
            continue
        end = find_closing_parenthesis(code, match.end())
        if declaration := DECLARATION.fullmatch(code, match.end(), end):
            yield end, end, f"; {declaration[1]} && false"
            continue
        for forced in (" && false", " || true"):
            yield end, end, forced


KINDS = {
    "comparison": _mutate_comparisons,
    "sign": _mutate_signs,
    "constant": _mutate_constants,
    "rounding": _mutate_roundings,
    "tier": _mutate_tiers,
    "check": _delete_checks,
    "bound": _divide_bounds,
    "large": _shorten_long_loops,
}


def mask_text(text: str) -> str:
    """Replaces all that is never mutated by spaces, so that offsets and lines stay."""
    return NOT_RUN_TIME_CODE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def find_mutants(path: str, text: str) -> Iterator[Mutant]:
    code = mask_text(text)
    seen: Counter[tuple[str, str]] = Counter()
    for kind, edits in KINDS.items():
        for start, end, replacement in edits(code):
            head = text[text.rfind("\n", 0, start) + 1 : start]
            tail = text[end:].partition("\n")[0]
            before = (head + text[start:end] + tail).strip()
            after = (head + replacement + tail).strip()
            seen[before, after] += 1
            identity = f"{path}\n{before}\n{after}\n{seen[before, after]}"
            key = hashlib.sha256(identity.encode()).hexdigest()[:10]
            line = text.count("\n", 0, start) + 1
            yield Mutant(path, line, kind, before, after, (start, end, replacement), key)


def find_all_mutants(root: Path) -> list[Mutant]:
    """The mutants of the trusted code.

    Heuristics and policies affect only speed, which the checked build tests. Public headers are
    compiled into the caller.
    """
    paths = sorted(path.relative_to(root) for path in root.glob("fast/**/*.[ch]pp"))
    return [
        mutant
        for path in paths
        if not {"include", "approx"} & set(path.parts)
        and path.stem not in ("assert", "corruption", "policy")
        for mutant in find_mutants(str(path), (root / path).read_text(encoding="utf-8"))
    ]


def _interleave(groups: Iterable[list[Mutant]]) -> list[Mutant]:
    return [
        mutant for group_row in zip_longest(*groups) for mutant in group_row if mutant is not None
    ]


def sample_mutants(mutants: list[Mutant], seed: str) -> list[Mutant]:
    """Shuffle so that every prefix of the list samples each family in proportion to its mutants.

    Within a family the kinds alternate, because constants far outnumber rounding steps and tiers.
    The order comes from the keys, so a change to some lines leaves the rest of a draw in place.
    """
    groups: dict[str, dict[str, list[Mutant]]] = defaultdict(lambda: defaultdict(list))
    for mutant in sorted(
        mutants, key=lambda m: hashlib.sha256(f"{seed} {m.key}".encode()).digest()
    ):
        groups[mutant.family][mutant.kind].append(mutant)
    families = [_interleave(kinds.values()) for kinds in groups.values()]
    position = {m: rank / len(family) for family in families for rank, m in enumerate(family)}
    return sorted(position, key=position.__getitem__)

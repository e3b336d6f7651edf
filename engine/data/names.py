"""Match the names of samples in a matrix to those in a sheet, wherever only one match fits."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import PurePosixPath

Forms = Callable[[str], Iterable[str]]
"""The ways in which a name might be written elsewhere."""

_BARCODE = re.compile(r"(tcga\.\w\w\.\w{4}|target\.\d\d\.\w{6}|gtex\.\w{4,5})(\.\d\d)?(.*)")
MOST_PARTS = 12


@lru_cache(maxsize=2**16)
def spelling(name: str) -> str:
    """What is left of a name whatever its letter case, and after R's rewriting ('1-a', 'X1.a')."""
    whole = re.sub(r"^(\d+)\.0$", r"\1", name.strip())
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", whole.casefold()))


def bridge(samples: Iterable[str], rows: Iterable[str]) -> dict[str, str]:
    """The sheet's row for each sample that has one.

    Names are compared as they are, then by `spelling`, then without leading zeros. Only if most
    are still unmatched is one name sought inside the other, lest 'a_rerun' be taken for 'a'.
    """
    samples, rows = (list(filter(None, dict.fromkeys(names))) for names in (samples, rows))
    found: dict[str, str] = {}
    for key in (str, spelling, _unpadded):
        taken = set(found.values())
        left = [sample for sample in samples if sample not in found]
        found |= _one_to_one(_keyed(left, key), _keyed((r for r in rows if r not in taken), key))
        if len(found) == min(len(samples), len(rows)):
            return found
    if 2 * len(found) >= min(len(samples), len(rows)):
        return found
    wider = max(
        _inside(samples, rows, _barcodes),
        {sample: row for row, sample in _inside(rows, samples, _barcodes, alone=True).items()},
        *_by_affixes(samples, rows),
        key=len,
    )
    enough = len(wider) > max(2, len(found), min(len(samples), len(rows)) / 4)
    return wider | found if enough else found


def _unpadded(name: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", spelling(name))


def _keyed(names: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return groups


def _one_to_one(samples: dict[str, list[str]], rows: dict[str, list[str]]) -> dict[str, str]:
    alone = (key for key, names in samples.items() if len(names) == len(rows.get(key, ())) == 1)
    return {samples[key][0]: rows[key][0] for key in alone if key}


def _barcodes(name: str) -> list[str]:
    """What a barcode starts with: its aliquot, vial and sample, and last its patient."""
    if not (parts := _BARCODE.fullmatch(name := spelling(name))):
        return []
    ends = {found.start() for found in re.finditer(r"\.|$", name)} | {parts.end(2)}
    return [name[:end] for end in sorted(ends, reverse=True) if end >= parts.end(1)]


def _inside(long: list[str], short: list[str], forms: Forms, alone: bool = False) -> dict[str, str]:
    """For each long name, the short one that is the first of its forms. `alone` bars sharing."""
    known = {key: names[0] for key, names in _keyed(short, spelling).items() if len(names) == 1}
    firsts = ((name, next((known[f] for f in forms(name) if f in known), "")) for name in long)
    found = {name: match for name, match in firsts if match}
    uses = _keyed(found, found.__getitem__)
    return {name: match for name, match in found.items() if not alone or len(uses[match]) == 1}


def _by_affixes(samples: list[str], rows: list[str]) -> list[dict[str, str]]:
    """The matches if one side's names lose the same parts, or either's their common letters."""
    found = [_one_to_one(_keyed(samples, _unpadded), _cores(rows))]
    found.append(_one_to_one(_cores(samples), _keyed(rows, _unpadded)))
    cores = _one_to_one(_cores(samples), _cores(rows))
    # 'tumour1' is not 'normal1', so numbers alone are not enough where both sides lose letters.
    found.append(cores if not all(map(str.isdigit, _cores(samples))) else {})
    found.append(_by_parts(samples, rows))
    found.append({sample: row for row, sample in _by_parts(rows, samples).items()})
    return found


def _cores(names: list[str]) -> dict[str, list[str]]:
    """The names, by what is left without the start and the end that they all share."""
    spelt = list(map(spelling, names))
    start, end = _shared_start(spelt), _shared_start([name[::-1] for name in spelt])[::-1]
    return _keyed(names, lambda n: _unpadded(spelling(n).removeprefix(start).removesuffix(end)))


def _shared_start(names: list[str]) -> str:
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in shared).rstrip("0123456789")


def _by_parts(long: list[str], short: list[str]) -> dict[str, str]:
    """Match short names to parts of long ones, as 's1' is of 'GSM7_s1_L001', cut the same way.

    If two cuts fit equally, as 'Intensity s1' and 'Peptides s1' do, neither is taken.
    """
    known = {key: names[0] for key, names in _keyed(short, _unpadded).items() if len(names) == 1}
    cuts: dict[tuple[object, object], list[tuple[str, str]]] = defaultdict(list)
    for name in long:
        parts = _unpadded(name).split(".")[-MOST_PARTS:]
        for start in range(len(parts)):
            for stop in range(start + 1, len(parts) + 1):
                if match := known.get(core := ".".join(parts[start:stop])):
                    cuts[".".join(parts[:start]), ".".join(parts[stop:])].append((name, match))
                    if not core.isdigit():
                        cuts[start, len(parts) - stop].append((name, match))
    distinct = {
        frozenset(pairs) for pairs in cuts.values() if len({m for _, m in pairs}) == len(pairs)
    }
    most = max(map(len, distinct), default=0)
    best = [pairs for pairs in distinct if len(pairs) == most]
    return dict(sorted(best[0])) if len(best) == 1 else {}


def distinguishing(paths: Sequence[PurePosixPath]) -> list[str]:
    """What sets each of these files apart: its name without what all share, or else its folder."""
    names = [path.name.removesuffix(".gz") for path in paths]
    if len(set(names)) < len(names):
        varying = [own for own in zip(*(p.parts for p in paths), strict=False) if len(set(own)) > 1]
        names = ["_".join(own) for own in zip(*varying, strict=True)]
        return names if len(set(names)) == len(paths) else list(map(str, paths))
    end = _shared_start([name[::-1] for name in names])[::-1]
    end = found[0] if (found := re.search(r"[._ -].*|ReadsPerGene.*", end)) else ""
    return [name.removesuffix(end) or name for name in names]

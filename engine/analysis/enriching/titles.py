"""Readable titles for gene sets that MSigDB names in capitals."""

import re

COLLECTIONS = ("HALLMARK", "REACTOME", "KEGG", "WP", "BIOCARTA", "PID", "GOBP", "GOCC", "GOMF")

_SHORT_WORDS = """
    acid acts acyl an and anti are aryl as at axon base beta bile bind body bond bone box bud by cap
    cell cis clot co cone de di down dual due end ends exit fast fat foci for free from gap gene
    hair heat heme host in into ion ions iron is key late life like long loop loss many new non not
    novo of off on only onto or out plug polo pore post pre rich rods role salt sign site stem tag
    tail take term that the them to toll tri type up upon urea very via wall wax with zinc zona
"""
_SPELLINGS = """
    ATPase AURKA CAMKII CAMKIV CAMKK CENPA ChREBP CoA CoAs COPII DSCAM ESCRT FcERI Golgi GTPase
    GTPases HDACs hnRNP IGFBPs KHSRP MASTL miRNA mRNA mRNAs mTOR mTORC1 NADPH NANOG NMDARs NOTCH
    NRAGE NRCAM NTRKs p38 p53 PDGFR PDGFRA PDGFRB piRNA PKMTs PRKCZ RHOBTB rRNA siRNA SMADs SNARE
    snRNA snRNP SREBF SREBP STING SUMOylation TNFSF TRAIL tRNA VENTX VLDLR
"""
_SPELLED = {word.upper(): word for word in (_SHORT_WORDS + _SPELLINGS).split()} | {"DN": "down"}


def title_of(name: str) -> str:
    """Turn 'REACTOME_DNA_DAMAGE_BYPASS' into 'DNA damage bypass'. Other names stay as they are."""
    collection, _, rest = name.partition("_")
    if collection not in COLLECTIONS or not rest.isupper():
        return name
    first, *others = map(_spell, rest.split("_"))
    return " ".join([first.capitalize() if first.isalpha() and first.islower() else first, *others])


def _spell(word: str) -> str:
    """Words that are short, hold a digit or lack a vowel are taken to be symbols."""
    symbol = len(word) <= 4 or not word.isalpha() or not re.search("[AEIOUY]", word)
    return _SPELLED.get(word, word if symbol else word.lower())

"""The tests of modules, pathways and genes, in sentences for a paper's methods."""

from engine.analysis.comparing.contrast import comparable
from engine.analysis.fdr import FDR, LEVEL
from engine.analysis.scales.shuffling import SHUFFLES
from engine.results.result import Result

ACTIVITY = (
    "Conditions were compared in each gene's expression, each module's eigengene and each "
    "Hallmark pathway's mean standardised expression (Liberzon et al. 2015), by linear models with "
    "errors clustered by subject (Bell and McCaffrey 2002). P-values were adjusted within each of "
    f"these scales, at a false discovery rate of {FDR} (Benjamini and Hochberg 1995)."
)
REWIRING = (
    "Where both conditions had at least {} subjects, changes in the pattern or tightness of "
    f"correlations (rewiring) were tested against {SHUFFLES} permutations of the subjects' labels, "
    "allowing for unequal noise, at the same rate (Benjamini et al. 2006)."
)
TRAITS = (
    "Module eigengenes were tested against the sample traits by linear models, or Cox models for "
    f"survival, at a false discovery rate of {LEVEL}."
)


def describe_tests(result: Result) -> tuple[str, ...]:
    """How the findings of `summarise_run` are tested, in sentences for a paper's methods."""
    dataset, hierarchy = result.dataset, result.dataset.hierarchy
    if not len(dataset.values):
        return ()
    levels = [comparable(hierarchy, depth + 1) for depth in range(len(hierarchy.levels))]
    least, sentences = dataset.preparation.min_samples, [ACTIVITY] if any(levels) else []
    if any(sum(hierarchy[name].size >= least for name in names) > 1 for names in levels):
        sentences.append(REWIRING.format(least))
    if result.modules and result.modules.names and dataset.sheet.shape[1] > len(levels):
        sentences.append(TRAITS)
    return tuple(sentences)

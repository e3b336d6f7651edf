"""What the papers' plain recipe calls condition-specific when there is nothing to find."""

from engine.analysis.comparing.contrast import shuffled_dataset
from engine.analysis.comparing.differences import compare
from engine.execution import Context
from engine.learning import run_method
from engine.results.result import Result


def one_sided_by_chance(
    result: Result, a: str, b: str | None = None, *, seed: int = 0, context: Context | None = None
) -> int:
    """Shuffle the two conditions' labels, learn again, and count the edges called on one side."""
    context = context or Context()
    shuffled = shuffled_dataset(result.dataset, a, b, seed=seed)
    settings = result.parameters.replace(result.chosen)
    relearned = run_method(shuffled, result.method, settings, context.part(0, 0.9))
    relearned = relearned.at_cut(result.edge_rule[1])
    return compare(relearned, a, b, context=context.part(0.9, 1)).one_sided

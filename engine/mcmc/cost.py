"""What sampling will cost, before the modules are known. The constants fit runs on tumour data."""

from engine.costs import Estimate
from engine.data.dataset import Dataset
from engine.mcmc.parameters import Sampling

USUAL_BLOCK = 200
"""The size of the block around a typical gene, among a thousand genes."""

SECONDS_A_VISIT = 1.2e-6
SECONDS_A_PAIR = 4e-9
BYTES_A_PAIR = 60


def estimate(dataset: Dataset, parameters: Sampling) -> Estimate:
    """Each sweep visits every gene, and a visit grows with the gene's block."""
    genes, networks = len(dataset.genes), len(dataset.learnable())
    settings = dict(parameters)
    divided = settings.get("mp", 0) > 0 and settings.get("divide", True)
    block = min(genes, USUAL_BLOCK * (genes / 1000) ** 0.6) if divided else genes
    visits = networks * parameters.chains * parameters.sweeps * genes
    return Estimate(visits * (SECONDS_A_VISIT + SECONDS_A_PAIR * block), BYTES_A_PAIR * block**2)

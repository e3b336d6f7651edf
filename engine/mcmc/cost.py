"""What sampling will cost, before the modules are known. The constants fit runs on tumour data."""

from engine.costs import Cost
from engine.data.dataset import Dataset
from engine.execution import cores
from engine.mcmc.parameters import FIRST_SWEEPS, Joint, Shine
from engine.messages import InputError, count

JOINT_WIDTH = 48
SHINE_WIDTH = 64
"""A gene and its candidate partners, where pairs are screened."""

MOST_UNSCREENED = 600
"""SHINE screens the pairs of a search with more genes."""

SEARCHES_A_GENE = 3
CHILD_SHARE = 0.25
SECONDS_A_FAMILY = 0.8e-6
"""To update one gene in one condition, in one sweep."""

MOST_NODES = 100
MOST_FAMILIES = 400_000
"""Genes × conditions, in the joint model."""


def _screening(dataset: Dataset) -> float:
    samples, genes = dataset.values.shape
    return genes**2 * (5e-9 + 1e-9 * len(dataset.learnable()) + 4e-11 * min(samples, genes))


def _family_bytes(width: int) -> float:
    return 9.0 * width**2


def estimate(dataset: Dataset, parameters: Shine) -> Cost:
    genes, children = len(dataset.genes), len(dataset.learnable()) - 1
    divided = parameters.mp > 0 and parameters.divide
    networks = 1 + children * (CHILD_SHARE if parameters.inherit else 1)
    families = networks * genes * (SEARCHES_A_GENE if divided else 1)
    seconds = families * parameters.sweeps * SECONDS_A_FAMILY + _screening(dataset)
    memory = cores() * genes * _family_bytes(SHINE_WIDTH) / (SEARCHES_A_GENE if divided else 1)
    return Cost(parameters.chains * seconds, memory)


def estimate_joint(dataset: Dataset, parameters: Joint) -> Cost:
    genes, networks = len(dataset.genes), len(dataset.learnable())
    if networks > MOST_NODES:
        raise InputError(
            f"The joint model takes at most {MOST_NODES} conditions, and there are {networks}. "
            "Group the samples by fewer columns, or use SHINE."
        )
    if networks * genes > MOST_FAMILIES:
        raise InputError(
            f"With {count(networks, 'condition')} the joint model takes at most "
            f"{MOST_FAMILIES // networks:,} genes, and there are {genes:,}. "
            "Keep fewer genes, or use SHINE."
        )
    updates = 2 * networks * genes * parameters.chains * (parameters.sweeps or FIRST_SWEEPS)
    memory = min(cores(), parameters.chains) * networks * genes * _family_bytes(JOINT_WIDTH)
    return Cost(updates * SECONDS_A_FAMILY + _screening(dataset), memory)

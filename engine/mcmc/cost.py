"""What sampling will cost, before the modules are known. The constants fit runs on tumour data."""

from engine.costs import Estimate
from engine.data.dataset import Dataset
from engine.execution import cores
from engine.mcmc.parameters import Joint, Shine
from engine.messages import InputError, count

USUAL_BLOCK = 200
"""The size of the block around a typical gene, among a thousand genes."""

CHILD_SHARE = 0.25
SECONDS_A_GENE = 0.6e-6
SECONDS_A_PAIR = 2.4e-9
JOINT_SLOWDOWN = 1.6
"""A pair that any leaf might hold is visited in all of them."""

BYTES_A_CELL = 22
BYTES_A_JOINT_CELL = 9

MOST_NODES = 100
MOST_CELLS = 100_000_000
"""Nodes × genes². A running joint chain needs about 8 bytes for each."""


def _seconds(parameters: Shine | Joint, networks: float, genes: int, block: float) -> float:
    """Each sweep updates every gene, and an update grows with the gene's block."""
    updates = networks * parameters.chains * parameters.sweeps * genes
    return updates * (SECONDS_A_GENE + SECONDS_A_PAIR * block)


def estimate(dataset: Dataset, parameters: Shine) -> Estimate:
    genes, children = len(dataset.genes), len(dataset.learnable()) - 1
    divided = parameters.mp > 0 and parameters.divide
    block = min(genes, USUAL_BLOCK * (genes / 1000) ** 0.6) if divided else genes
    networks = 1 + children * (CHILD_SHARE if parameters.inherit else 1)
    running = cores() if divided else min(cores(), parameters.chains)
    return Estimate(_seconds(parameters, networks, genes, block), running * BYTES_A_CELL * block**2)


def estimate_joint(dataset: Dataset, parameters: Joint) -> Estimate:
    genes, networks = len(dataset.genes), len(dataset.learnable())
    check_joint_size(networks, genes)
    memory = min(cores(), parameters.chains) * (BYTES_A_CELL + BYTES_A_JOINT_CELL * networks)
    return Estimate(
        _seconds(parameters, JOINT_SLOWDOWN * networks, genes, genes), memory * genes**2
    )


def check_joint_size(nodes: int, genes: int) -> None:
    if nodes > MOST_NODES:
        raise InputError(
            f"The joint model takes at most {MOST_NODES} conditions, and there are {nodes}. "
            "Group the samples by fewer columns, or use SHINE."
        )
    if nodes * genes**2 > MOST_CELLS:
        most = int((MOST_CELLS / nodes) ** 0.5)
        raise InputError(
            f"With {count(nodes, 'condition')} the joint model takes at most {most:,} genes, and "
            f"there are {genes:,}. Keep fewer genes, or use SHINE."
        )

from .analysis.comparing.chance import one_sided_by_chance as one_sided_by_chance
from .analysis.comparing.changes import edge_changes as edge_changes
from .analysis.comparing.contrast import (
    comparable as comparable,
    suggested_pairs as suggested_pairs,
)
from .analysis.comparing.differences import (
    STATUSES as STATUSES,
    Comparison as Comparison,
    compare as compare,
    null_check as null_check,
)
from .analysis.comparing.partition import (
    Part as Part,
    Partition as Partition,
    partition as partition,
)
from .analysis.comparing.rewiring import regulation as regulation, rewired_genes as rewired_genes
from .analysis.comparing.similarity import Similarity as Similarity, similarity as similarity
from .analysis.enriching.enrichment import (
    Enrichment as Enrichment,
    enrich as enrich,
    enrich_lists as enrich_lists,
    module_titles as module_titles,
)
from .analysis.enriching.gene_sets import GeneSetIndex as GeneSetIndex, gene_sets as gene_sets
from .analysis.fdr import FDR as FDR, LEVEL as LEVEL
from .analysis.findings import Findings as Findings
from .analysis.propagating.closer import compare_proximity as compare_proximity
from .analysis.propagating.communities import communities as communities, components as components
from .analysis.propagating.disease import (
    DiseaseNeighbourhoods as DiseaseNeighbourhoods,
    disease_neighbourhoods as disease_neighbourhoods,
)
from .analysis.propagating.propagation import (
    RESTART as RESTART,
    Propagation as Propagation,
    nearby_pathways as nearby_pathways,
    propagate as propagate,
)
from .analysis.ranking.centrality import (
    MEASURES as MEASURES,
    TOP as TOP,
    Centralities as Centralities,
    centralities as centralities,
    top_hubs as top_hubs,
)
from .analysis.ranking.hubs import (
    hub_pairs as hub_pairs,
    neighbours as neighbours,
    specific_hubs as specific_hubs,
)
from .analysis.ranking.stability import hub_stability as hub_stability
from .analysis.ranking.survival import HubSurvival as HubSurvival, hub_survival as hub_survival
from .analysis.replicating.differences import replicate_differences as replicate_differences
from .analysis.replicating.networks import (
    Replication as Replication,
    replicate_edges as replicate_edges,
    replicate_hubs as replicate_hubs,
    replicate_modules as replicate_modules,
)
from .analysis.replicating.summary import summarise_replication as summarise_replication
from .analysis.scales.activity import (
    describe_modules as describe_modules,
    module_scores as module_scores,
)
from .analysis.scales.comparisons import (
    Differences as Differences,
    compare_genes as compare_genes,
    compare_level as compare_level,
    compare_modules as compare_modules,
    compare_networks as compare_networks,
    compare_pathways as compare_pathways,
    compare_relations as compare_relations,
)
from .analysis.scales.description import describe_tests as describe_tests
from .analysis.scales.profiles import (
    SetProfile as SetProfile,
    gene_partners as gene_partners,
    set_profile as set_profile,
)
from .analysis.scales.summary import (
    RunSummary as RunSummary,
    Sentence as Sentence,
    Summary as Summary,
    summarise as summarise,
    summarise_level as summarise_level,
    summarise_run as summarise_run,
)
from .analysis.scales.traits import (
    Traits as Traits,
    gene_correlations as gene_correlations,
    trait_groups as trait_groups,
    traits as traits,
)
from .analysis.validating.hub_validation import (
    HubCheck as HubCheck,
    drivers_among_hubs as drivers_among_hubs,
    score_against_centrality as score_against_centrality,
)
from .analysis.validating.interactions import known_overlap as known_overlap
from .analysis.validating.topology import (
    degree_distribution as degree_distribution,
    graph_properties as graph_properties,
)
from .api import (
    demo as demo,
    find_modules as find_modules,
    learn as learn,
    prepare as prepare,
    simulation as simulation,
)
from .data.confounders import Confounder as Confounder, confounders as confounders
from .data.dataset import Dataset as Dataset
from .execution import Cancelled as Cancelled, Context as Context
from .messages import InputError as InputError, Note as Note
from .methods import METHODS as METHODS
from .modules.extension import Extended as Extended, extend as extend
from .results.modules import Modules as Modules
from .results.result import Result as Result
from .results.storage import load as load, save as save
from .simulate.accuracy import accuracy as accuracy
from .simulate.simulation import Simulation as Simulation

__version__: str

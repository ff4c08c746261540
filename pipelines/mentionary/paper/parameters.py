"""Second paper, section 4.1: the sizes of the link graph and of the network."""

from mentionary.coherence.graph import Reach
from mentionary.coherence.network_weights import NetworkSizes

PAPER_REACH = Reach(window=100, cap=1 << 30)
PAPER_SIZES = NetworkSizes(
    dimensions=300, side_words=50, best_words=25, rate=0.001, groups_an_update=1, updates_a_round=4000
)

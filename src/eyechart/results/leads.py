from eyechart.results.pairs import Clusters as Clusters  # FORWARD
from eyechart.results.pairs import tiers as tiers  # FORWARD
from eyechart.results.pairs import in_doubt as in_doubt  # FORWARD
from eyechart.results.pairs import sequential_evidence as sequential_evidence  # FORWARD

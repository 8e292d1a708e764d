from eyechart.generated.questions import perception_probes as perception_probes  # FORWARD
from eyechart.generated.questions import search_probes as search_probes  # FORWARD

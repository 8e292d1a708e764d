from eyechart.store.prices import billed_output as billed_output  # FORWARD
from eyechart.store.prices import with_reasoning as with_reasoning  # FORWARD

from eyechart.datasets.benchmark import Headline as Headline  # FORWARD
from eyechart.datasets.benchmark import with_weightings as with_weightings  # FORWARD

from eyechart.store.logs import JOB as JOB  # FORWARD
from eyechart.store.logs import Skipped as Skipped  # FORWARD
from eyechart.store.logs import Source as Source  # FORWARD
from eyechart.store.logs import find_sources as find_sources  # FORWARD
from eyechart.store.logs import labels_of as labels_of  # FORWARD
from eyechart.store.logs import read_source as read_source  # FORWARD

source_of = Source  # FORWARD

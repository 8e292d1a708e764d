from eyechart.datasets.vstar import CATEGORIES as CATEGORIES  # FORWARD
from eyechart.datasets.vstar import LISTING as LISTING  # FORWARD
from eyechart.datasets.vstar import vstar_rows as vstar_rows  # FORWARD

read_rows = vstar_rows  # FORWARD

from eyechart.store.record import ANCHOR as ANCHOR  # FORWARD
from eyechart.store.record import ZONES as ZONES  # FORWARD
from eyechart.store.record import Language as Language  # FORWARD
from eyechart.store.record import Player as Player  # FORWARD
from eyechart.store.record import Rules as Rules  # FORWARD
from eyechart.store.record import SeasonRecord as SeasonRecord  # FORWARD
from eyechart.store.record import Word as Word  # FORWARD

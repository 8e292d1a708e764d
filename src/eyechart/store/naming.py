from eyechart.store.settings import Basis as Basis  # FORWARD
from eyechart.store.settings import may_stand_for as may_stand_for  # FORWARD
from eyechart.store.settings import short_hash as short_hash  # FORWARD
from eyechart.store.settings import told_apart as told_apart  # FORWARD

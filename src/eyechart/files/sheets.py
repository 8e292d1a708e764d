from eyechart.files.tables import LONGEST_CELL as LONGEST_CELL  # FORWARD
from eyechart.files.tables import refuse_to_overwrite as refuse_to_overwrite  # FORWARD
from eyechart.files.tables import text_cell as text_cell  # FORWARD
from eyechart.files.tables import write_csv as write_csv  # FORWARD

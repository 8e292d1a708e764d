from eyechart.datasets.vlmevalkit_tables import options_in_columns as options_in_columns  # FORWARD
from eyechart.files.rows import as_list as as_list  # FORWARD
from eyechart.files.rows import is_empty as is_empty  # FORWARD
from eyechart.files.rows import numbered_values as numbered_values  # FORWARD

from eyechart.files.rows import SET_ASIDE as SET_ASIDE  # FORWARD
from eyechart.files.rows import UNNAMED as UNNAMED  # FORWARD
from eyechart.files.rows import Columns as Columns  # FORWARD
from eyechart.files.rows import MissingColumns as MissingColumns  # FORWARD
from eyechart.files.rows import loose as loose  # FORWARD
from eyechart.files.rows import plain as plain  # FORWARD

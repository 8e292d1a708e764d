from eyechart.files.readers import SUFFIXES as SUFFIXES  # FORWARD
from eyechart.files.readers import format_of as format_of  # FORWARD
from eyechart.files.readers import read_rows as read_rows  # FORWARD

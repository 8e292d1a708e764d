from eyechart.files.text import DATA as DATA  # FORWARD
from eyechart.files.text import entries as entries  # FORWARD
from eyechart.files.text import launch_folder as launch_folder  # FORWARD
from eyechart.files.text import user_path as user_path  # FORWARD

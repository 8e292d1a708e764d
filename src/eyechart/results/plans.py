from eyechart.results.suite_file import ModelRow as ModelRow  # FORWARD

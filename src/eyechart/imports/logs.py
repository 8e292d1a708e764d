from eyechart.imports.importing import write_log as write_log  # FORWARD

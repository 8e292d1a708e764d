from eyechart.imports.saved import MAPPABLE as MAPPABLE  # FORWARD

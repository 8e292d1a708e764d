from eyechart.media.crop import Region as Region  # FORWARD
from eyechart.media.crop import enlarged_parts as enlarged_parts  # FORWARD

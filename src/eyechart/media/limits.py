from eyechart.media.fit import ImageLimits as ImageLimits  # FORWARD
from eyechart.media.fit import limits_of as limits_of  # FORWARD

Limits = ImageLimits  # FORWARD

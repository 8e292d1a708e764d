from eyechart.media.images import BadImage as BadImage  # FORWARD
from eyechart.media.images import check_intact as check_intact  # FORWARD
from eyechart.media.images import image_format as image_format  # FORWARD
from eyechart.media.images import image_info as image_info  # FORWARD
from eyechart.media.images import is_vast_webp as is_vast_webp  # FORWARD

header = image_info  # FORWARD

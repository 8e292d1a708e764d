from eyechart.calls.call import RESENT as RESENT  # FORWARD
from eyechart.calls.checks import check_settings as check_settings  # FORWARD

from eyechart.calls.models import ROLES as ROLES  # FORWARD
from eyechart.calls.models import body_settings as body_settings  # FORWARD
from eyechart.calls.models import check_roles as check_roles  # FORWARD
from eyechart.calls.models import check_settings as check_settings  # FORWARD
from eyechart.calls.models import warn_of_unknown_roles as warn_of_unknown_roles  # FORWARD
from eyechart.calls.models import with_secrets as with_secrets  # FORWARD

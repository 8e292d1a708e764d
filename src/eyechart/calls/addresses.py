from eyechart.calls.entries import address_of as address_of  # FORWARD
from eyechart.calls.entries import address_variable as address_variable  # FORWARD
from eyechart.calls.entries import refuse_changed_address as refuse_changed_address  # FORWARD

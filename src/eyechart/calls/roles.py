from eyechart.calls.checks import check_roles as check_roles  # FORWARD

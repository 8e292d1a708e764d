from eyechart.results.regrouping import brought_up_to_date as brought_up_to_date  # FORWARD

from eyechart.store.cautions import served_warning as served_warning  # FORWARD

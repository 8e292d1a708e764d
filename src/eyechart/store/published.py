from eyechart.store.description import Published as Published  # FORWARD

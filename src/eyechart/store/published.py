from eyechart.store.description import Published as Published  # FORWARD

read_published = Published  # FORWARD

from eyechart.results.regrouping import data_hashes as data_hashes  # FORWARD

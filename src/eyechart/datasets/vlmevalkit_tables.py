from eyechart.datasets.data_files import with_shared_images as with_shared_images  # FORWARD

"""Pure functions from a reply and a key to a mark.

The readers are `letters` (with `labels` and `options`), `open_answers` (with `keys` and `values`)
and `eye_chart`. They share `reasoning`, `text`, `words` and `stance`.
"""

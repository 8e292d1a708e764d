"""Pure functions from a reply and a key to a mark.

The readers are `letters` (with `labels`, `options` and `evidence`), `open_answers` (with `keys` and
`values`) and `eye_chart`. They share `text`, `words`, `quantities` and `stance`.
"""

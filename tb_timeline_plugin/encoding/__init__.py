"""Protobuf, TFRecord and JSON as columns. Nothing here knows what a profile is."""

"""The Weka package and the Explorer launcher."""

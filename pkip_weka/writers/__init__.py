"""Feature matrices as files for Weka and its relatives."""

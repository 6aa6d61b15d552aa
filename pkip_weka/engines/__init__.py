"""From a feature matrix to predictions: Weka through the JVM, and a native SMO."""

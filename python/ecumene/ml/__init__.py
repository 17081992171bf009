"""Random forests for every workflow, grown by scikit-learn and scored here; and model files."""

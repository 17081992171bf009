"""A folder for each workflow: its plan, the steps of its models, its methods, and its report."""

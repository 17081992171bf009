"""Industrial land, told from other built land by building fraction and height.

After Palacios-Lopez et al. (2022).
"""

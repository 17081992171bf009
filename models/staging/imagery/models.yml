models:
  - name: stg_imagery_plan
    description: The image, its layers as they are named on its grid, and how it is cut into patches.
